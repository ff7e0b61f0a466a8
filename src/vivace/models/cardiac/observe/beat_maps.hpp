#pragma once

#include "vivace/engine/state/archive.hpp"
#include "vivace/engine/state/state_array.hpp"
#include "vivace/models/cardiac/observe/beat_maps_view.hpp"

namespace vivace::cardiac {

/// The times of one beat at a rank's rows, in ms; -1 where there is none.
struct BeatTimes {
    std::vector<double> activation, repolarization, duration;
};

/// The beats of a rank's rows, on its device. A solver's kernel records them through view().
class BeatMaps {
public:
    /// Of rows that have had no beat. Each map takes `stride` values, which is at least `rows`.
    BeatMaps(Device device, std::size_t rows, std::size_t stride, int kept_beats);
    BeatMaps(const BeatMaps& other);
    BeatMaps(BeatMaps&&) noexcept = default;

    std::size_t rows() const { return rows_; }
    BeatMapsView view();

    /// Of a kept beat, counted from 1, or of the latest, which is 0.
    std::vector<double> activation_times(int beat) const { return times_.download(2 * stride_ * beat, rows_); }
    BeatTimes times(int beat) const;
    std::vector<std::int32_t> activations() const { return activations_.download(0, rows_); }
    StateArray activations_array() const { return state_array("activations", activations_, rows_); }
    /// Not zero in a row that has been activated and has not yet repolarized.
    View<const std::uint8_t> excitation() const { return excitation_.view(); }

    /// Counts activations from now on. A place that has had fewer than `beats` may still be waiting for an earlier
    /// wave, so its count starts below zero.
    void restart_count(int beats);

    /// Adds its arrays to the current table.
    void list(Archive& archive);

private:
    std::size_t rows_, stride_;
    int kept_beats_;
    Buffer<double> times_;
    Buffer<std::int32_t> activations_;
    Buffer<std::uint8_t> excitation_;
};

}  // namespace vivace::cardiac
