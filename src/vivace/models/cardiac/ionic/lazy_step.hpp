#pragma once

// The kernel that a tissue spends its time in: the last step's diffusion, then this step's cell model, in one pass.
// This is the part that is the same for any cell model.

#include <array>

#include "vivace/models/cardiac/operator/sell_matrix.hpp"

namespace vivace::cardiac {

inline constexpr double resting_voltage = -75;  // mV; below this a cell has no fast process left

enum class Method { fe, rl, lrl, grl1 };

/// How far a cell's beat has come. One that is `weak` has passed the lower of the two levels of activation, and that
/// time stands unless it goes on to pass the upper.
enum class Excitation : std::uint8_t { resting, excited, weak };

/// When each cell was activated and repolarized, in ms; -1 if never.
struct BeatMaps {
    View<double>
        times;  ///< `stride` values each: the latest activation and repolarization, then those of each kept beat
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

/// The cell model is lazy. A cell is evaluated when its voltage has moved by more than a tolerance, when it is
/// stimulated, and at every K-th step, or a multiple of that at rest; in between it holds its current. An evaluation
/// catches up on the steps since the last. With K = 1 this is the plain method, with the gates stored one step late.
/// A held rate r is Euler's method with a long step, so an evaluation after k steps also adds what the trapezoidal rule
/// would have given beyond it, (k - 1) dt (r_new - r_old) / 2, and the voltage is of second order in k dt.
/// Each cell decides for itself, so its neighbors in a batch, a warp or a rank never change its bits.
template <class Real> struct LazyStep {
    static constexpr int class_stride = 16;  ///< a class of cells has its parameters, and last its stimulus
    static constexpr double highest_voltage = 500;

    SellMatrixView<Real> matrix;
    View<const Real> from;
    View<Real> to;

    View<Real> states;  ///< `stride` values for each state
    View<Real> last_voltage, held_rate;
    View<std::int8_t> last_phase;
    View<const std::uint16_t> cell_class;
    View<const Real> classes;
    BeatMaps maps;
    View<std::uint64_t> first_failure;  ///< the step's low bits, then the row
    std::size_t stride, rows;

    Method method;
    double dt;
    Real activation_level, weak_level, repolarization_level;

    std::int64_t step;
    int phase, next_phase;  ///< steps since every cell was last due; and the same, but 0 if they are again
    Real tolerance;         ///< negative where every cell is due
    Real due_above;         ///< a voltage
    bool diffusing, stimulating;

    /// `cells.evaluate` brings the due cells' states up to date, and returns dV/dt.
    template <class Cells, int N> VIVACE_INLINE void advance(const Cells& cells, Lanes<N> listed) const {
        using V = Batch<Real, N>;
        const Lanes<N> i = matrix.active.rows_at(listed);
        const auto active = matrix.active.among(i);
        if (N > 1 && !any(active)) return;  // a GPU thread would hold up its other loads for this one
        V v = load(from, i);
        const V before = load(last_voltage, i);
        V rate = load(held_rate, i);
        if (tolerance < 0) {
            prefetch(cell_class[i.first]);
            prefetch(last_phase[i.first]);
            VIVACE_UNROLL
            for (int k = 0; k < Cells::state_count; ++k) prefetch(states[k * stride + i.first]);
        }
        if (diffusing) v += matrix.change(from, i, v);

        auto due = active & ((v > due_above) | !(abs(v - before) <= tolerance));  // NaN is due
        V stimulus = 0;
        if (stimulating) {
            stimulus = gather(classes + (class_stride - 1), convert<std::int32_t>(load(cell_class, i)) * class_stride);
            due = due | (stimulus != 0);
        }
        V end = v;
        if (any(due)) {
            const V skipped = catch_up(i, due, v, before);
            const V fresh = cells.evaluate(i, due, v, before, stimulus, skipped);
            // At rest the steps are long enough for the correction to ring. A stimulus had not begun in them.
            const auto corrects = due & (skipped > 1) & (v > resting_voltage);
            end = select(corrects, multiply_add((skipped - 1) * (0.5 * dt), fresh - stimulus - rate, v), v);
            rate = select(due, fresh, rate);
            store(held_rate, i, rate);
            store_where(due, last_voltage, i, v);
        }
        store(to, i, select(active, multiply_add(V(dt), rate, end), v));
    }

private:
    /// Notes that the due cells are evaluated, and what their voltage has done since the last time. Returns how many
    /// steps ago that was, which is 0 at the very first step.
    template <int N, class V, class Due>
    VIVACE_INLINE V catch_up(Lanes<N> i, const Due& due, const V& v, const V& before) const {
        const auto last = convert<std::int32_t>(load(last_phase, i));
        store(last_phase, i, convert<std::int8_t>(select(due, next_phase, last)));
        const V skipped = convert<Real>(phase - last);
        const auto unsound = !(abs(v) <= highest_voltage);
        const auto rose =
            ((before < activation_level) & (v >= activation_level)) | ((before < weak_level) & (v >= weak_level));
        const auto fell = (before > repolarization_level) & (v <= repolarization_level);
        if (const auto eventful = due & (unsound | rose | fell); any(eventful)) {
            for (int lane = 0; lane < N; ++lane) {
                if (eventful[lane]) record_event(i.first + lane, before[lane], v[lane], skipped[lane]);
            }
        }
        return skipped;
    }

    VIVACE_INLINE void record_event(std::size_t row, Real before, Real v, Real skipped) const {
        if (row >= rows) return;
        if (!(std::fabs(v) <= Real(highest_voltage)))
            return atomic_min(first_failure[0], static_cast<std::uint64_t>(step) << 32 | row);
        using enum Excitation;
        const Excitation reached = v < before ? resting : v >= activation_level ? excited : weak;
        const Real level = reached == resting ? repolarization_level : reached == weak ? weak_level : activation_level;
        maps.record(row, reached,
                    (static_cast<double>(step) - static_cast<double>(skipped * (v - level) / (v - before))) * dt);
    }
};

}  // namespace vivace::cardiac
