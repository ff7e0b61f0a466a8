#pragma once

#include "vivace/device/view.hpp"

namespace vivace::cardiac {

/// How far a cell's beat has come. One that is `weak` has passed the lower of the two levels of activation, and that
/// time stands unless it goes on to pass the upper.
enum class Excitation : std::uint8_t { resting, excited, weak };

/// When each cell was activated and repolarized, in ms; -1 if never.
struct BeatMapsView {
    /// `stride` values each: the latest activation and repolarization, then those of each kept beat.
    View<double> times;
    View<std::int32_t> activations;
    View<std::uint8_t> excitation;
    std::size_t stride;
    int kept_beats;

    /// A rise counts only if the cell has repolarized since the last: weak cells cross twice in one upstroke.
    VIVACE_INLINE void record(std::size_t row, Excitation reached, double time) const {
        using enum Excitation;
        const auto before = static_cast<Excitation>(excitation[row]);
        if (reached == before || (reached == weak && before == excited)) return;
        excitation[row] = static_cast<std::uint8_t>(reached);
        if (before == resting) {
            ++activations[row];
            times[stride + row] = -1;
        }
        const std::size_t which = reached == resting ? 1 : 0;
        const int beat = activations[row];
        times[which * stride + row] = time;
        if (beat >= 1 && beat <= kept_beats) times[(2 * beat + which) * stride + row] = time;
    }
};

}  // namespace vivace::cardiac
