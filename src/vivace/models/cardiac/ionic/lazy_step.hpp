#pragma once

// The kernel that a tissue spends its time in: the last step's diffusion, then this step's cell model, in one pass.
// This is the part that is the same for any cell model.

#include "vivace/models/cardiac/observe/beat_maps_view.hpp"
#include "vivace/models/cardiac/operator/sell_matrix.hpp"

namespace vivace::cardiac {

inline constexpr double resting_voltage = -75;  // mV; below this a cell has no fast process left

/// Forward Euler; Rush-Larsen for all gates, or for the fastest alone; first-order generalized Rush-Larsen.
enum class Method { fe, rl, lrl, grl1 };

template <class Real> struct LazyStep;

/// The cells of one batch, as a cell model's evaluate() is given them. It must bring the states of those that are due
/// up to date, and return dV/dt in mV/ms, stimulus included.
///
/// Gates are stored one evaluation late: they catch up on the `skipped` steps before the currents are worked out. All
/// other states then advance by max(skipped, 1) steps.
template <class Real, int N> struct DueCells {
    using V = Batch<Real, N>;
    const LazyStep<Real>& step;
    Lanes<N> rows;
    typename V::Truth due;
    V voltage;       ///< mV
    V last_voltage;  ///< at the last evaluation
    V stimulus;      ///< pA/pF; positive excites
    V skipped;       ///< the steps since the last evaluation, which are 0 at the very first

    VIVACE_INLINE V state(int k) const { return load(step.states + k * step.stride, rows); }
    VIVACE_INLINE void set_state(int k, const V& value) const {
        store_where(due, step.states + k * step.stride, rows, value);
    }
    VIVACE_INLINE Batch<std::int32_t, N> cell_class() const {
        return convert<std::int32_t>(load(step.cell_class, rows));
    }
};

/// One step of  dV/dt = div(D grad V) + r,  dy/dt = g(V, y),  where r = stimulus - I_ion(V, y) is in mV/ms, by Godunov
/// splitting: the cells first, and then diffusion of their new voltage.
///
/// The lazy evaluation is our own. A cell is evaluated when its voltage has moved by more than a tolerance, when it is
/// stimulated, and at every K-th step, or a multiple of that at rest; in between it holds r. An evaluation catches up
/// on the steps since the last. With K = 1 this is the plain method, with the gates stored one step late. A held rate
/// is Euler's method with a long step, so an evaluation after k steps also adds what the trapezoidal rule would have
/// given beyond it, (k - 1) dt (r_new - r_old) / 2, and the voltage is of second order in k dt.
///
/// Each cell decides for itself, so its neighbors in a batch, a warp or a rank never change its bits.
template <class Real> struct LazyStep {
    static constexpr double highest_voltage = 500;

    SellMatrixView<Real> matrix;
    View<const Real> from;
    View<Real> to;

    View<Real> states;  ///< `stride` values for each state
    View<Real> last_voltage, held_rate;
    View<std::int8_t> last_phase;
    View<const std::uint16_t> cell_class;
    View<const Real> stimuli;              ///< the current into each class of cells
    View<const Real> constants;            ///< the cell model's, class after class
    View<const std::int32_t> first_alike;  ///< of each class: the first that has the same constants
    BeatMapsView maps;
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

    /// `cells` has a `state_count`, and an evaluate() of DueCells.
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
            stimulus = gather(stimuli, convert<std::int32_t>(load(cell_class, i)));
            due = due | (stimulus != 0);
        }
        V end = v;
        if (any(due)) {
            const V skipped = catch_up(i, due, v, before);
            const V fresh = cells.evaluate(DueCells<Real, N>{.step = *this,
                                                             .rows = i,
                                                             .due = due,
                                                             .voltage = v,
                                                             .last_voltage = before,
                                                             .stimulus = stimulus,
                                                             .skipped = skipped});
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
