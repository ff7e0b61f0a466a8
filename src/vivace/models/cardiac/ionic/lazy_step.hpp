#pragma once

// The kernel that a tissue spends its time in: the last step's diffusion, then this step's cell model, in one pass.
// This is the part that is the same for any cell model.

#include "vivace/models/cardiac/ionic/due_cells.hpp"
#include "vivace/models/cardiac/observe/beat_maps_view.hpp"
#include "vivace/models/cardiac/operator/sell_matrix.hpp"

namespace vivace::cardiac {

inline constexpr double resting_voltage = -75;  // mV; below this a cell has no fast process left

/// One step of  dV/dt = div(D grad V) + r,  dy/dt = g(V, y),  where r = stimulus - I_ion(V, y) is in mV/ms, by Godunov
/// splitting: the cells first, and then diffusion of their new voltage.
///
/// The lazy evaluation is our own. An evaluation catches up on the steps since the last, and finds the trend s of the
/// ionic part of r between the two. Until the next one, r follows that trend. A cell is due
///
/// - every k steps, where k is the largest of 1, 2, 5, 10, 20, 40 and 100 with |s| (k dt)^2 / 2 within a bound. It
///   counts them on the tissue's clock, so that neighbors fall due together;
/// - when its voltage has moved by more than a tolerance, and when it is stimulated; and
/// - at every K-th step, or a multiple of that at rest. With K = 1 this is the plain method, with the gates stored one
///   step late.
///
/// Each cell decides for itself, so its neighbors in a batch, a warp or a rank never change its bits.
template <class Real> struct LazyStep {
    static constexpr double highest_voltage = 500;

    SellMatrixView<Real> matrix;
    View<const Real> from;
    View<Real> to;

    CellViews<Real> cells = {};
    View<const Real> stimuli = {};               ///< the current into each class of cells
    View<const std::uint8_t> model_of_row = {};  ///< empty if the tissue has one model
    std::int32_t model = 0;                      ///< whose rows this pass steps
    View<Real> last_voltage;
    View<Real> held_rate;   ///< the ionic part of r at the last evaluation
    View<Real> rate_trend;  ///< its change in a step; empty if no step is skipped
    View<std::int8_t> last_phase;
    BeatMapsView maps;
    View<std::uint64_t> first_failure;  ///< the step's low bits, then the row
    std::size_t rows;

    Method method;
    double dt;
    Real activation_level, weak_level, repolarization_level;

    std::int64_t step;
    int phase, next_phase;  ///< steps since every cell was last due; and the same, but 0 if they are again
    Real tolerance;         ///< negative where every cell is due
    Real due_above;         ///< a voltage
    Real due_trend;         ///< a cell with a steeper one cannot wait any longer
    Real dither;            ///< see DueCells
    bool diffusing, stimulating;

    /// `Cell` has a `state_count`, and an evaluate() of DueCells.
    template <class Cell, int N> VIVACE_INLINE void advance(Lanes<N> listed) const {
        using V = Batch<Real, N>;
        using Truth = typename V::Truth;
        const Lanes<N> i = matrix.active.rows_at(listed);
        const bool is_mixed = model_of_row.data() != nullptr;
        const Truth own = (is_mixed ? convert<std::int32_t>(load(model_of_row, i)) : model) == model;
        const Truth active = own & matrix.active.among(i);
        if (!any(N > 1 ? active : own)) return;  // a GPU thread would hold up its other loads for its flags
        const bool is_lazy = rate_trend.data() != nullptr;
        V v = load(from, i);
        const V before = load(last_voltage, i);
        const V held = load(held_rate, i);
        const V trend = is_lazy ? load(rate_trend, i) : V(0);
        const auto last = convert<std::int32_t>(load(last_phase, i));
        if (tolerance < 0) {
            prefetch(cells.cell_class[i.first]);
            VIVACE_UNROLL
            for (int k = 0; k < Cell::state_count; ++k) prefetch(cells.states[k * cells.stride + i.first]);
        }
        if (diffusing) v += matrix.change(from, i, v);

        // NaN is due.
        Truth due = active & ((v > due_above) | (abs(trend) > due_trend) | !(abs(v - before) <= tolerance));
        V stimulus = 0;
        if (stimulating) {
            stimulus = gather(stimuli, convert<std::int32_t>(load(cells.cell_class, i)));
            due = due | (own & (stimulus != 0));
        }
        const V skipped = convert<Real>(phase - last);
        V rate = multiply_add(trend, skipped, held);
        if (any(due)) {
            store(last_phase, i, convert<std::int8_t>(select(due, next_phase, last)));
            record_events(i, due, v, before, skipped);
            const V fresh = Cell::evaluate(DueCells<Real, N>{.views = cells,
                                                             .rows = i,
                                                             .due = due & (abs(v) <= highest_voltage),
                                                             .method = method,
                                                             .dt = dt,
                                                             .dither = dither,
                                                             .voltage = v,
                                                             .last_voltage = before,
                                                             .stimulus = stimulus,
                                                             .skipped = skipped});
            rate = select(due, fresh, rate);
            const V ionic = fresh - stimulus;
            store_where(due, held_rate, i, ionic);
            store_where(due, last_voltage, i, v);
            if (is_lazy) store_where(due, rate_trend, i, select(skipped > 0, (ionic - held) * reciprocal(skipped), 0));
        }
        const V end = select(active, multiply_add(V(dt), rate, v), v);
        is_mixed ? store_where(own, to, i, end) : store(to, i, end);
    }

private:
    /// Notes what the due cells' voltage has done since their last evaluation.
    template <int N, class V, class Due>
    VIVACE_INLINE void record_events(Lanes<N> i, const Due& due, const V& v, const V& before, const V& skipped) const {
        const auto unsound = !(abs(v) <= highest_voltage);
        const auto rose =
            ((before < activation_level) & (v >= activation_level)) | ((before < weak_level) & (v >= weak_level));
        const auto fell = (before > repolarization_level) & (v <= repolarization_level);
        if (const auto eventful = due & (unsound | rose | fell); any(eventful)) {
            for (int lane = 0; lane < N; ++lane) {
                if (eventful[lane]) record_event(i.first + lane, before[lane], v[lane], skipped[lane]);
            }
        }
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

/// Which kernel of a plug-in's table takes a LazyStep of this precision.
template <class Real> inline constexpr int plugin_kernel = sizeof(Real) == sizeof(float) ? 0 : 1;

}  // namespace vivace::cardiac
