#pragma once

// The kernels of multirate.hpp.

#include "vivace/models/cardiac/ionic/lazy_step.hpp"
#include "vivace/models/cardiac/monodomain/buffer_zone.hpp"

namespace vivace::cardiac {

/// Each row's sum of magnitudes S. By Gershgorin the stencil's spectral radius is at most twice the largest.
template <class Real> struct SumWeights {
    using Lane = Real;
    SellMatrixView<Real> matrix;
    View<Real> sums;

    template <int N> VIVACE_INLINE void operator()(Lanes<N> i) const {
        Batch<Real, N> sum = 0;
        matrix.for_entries(i, [&](const auto& weight, const auto& /*column*/) { sum += abs(weight); });
        store(sums, i, sum);
    }
};

/// The relaxation factor a: how far an inactive row's inflow follows the true one in a macro-step of p passes. Forward
/// Euler would follow it all the way, and be unstable. A mode of the stencil with the eigenvalue -lambda obeys
///
///     q <- (1 - a) q - a lambda p V,      V <- V + q,
///
/// which is the heavy-ball iteration, and is stable while a < 4 / (p lambda + 2), where lambda <= 2 S.
template <class V> VIVACE_INLINE V relaxation_for(const V& passes_times_sum) {
    using std::min;
    constexpr double margin = 0.9;
    return min(2 * margin / (passes_times_sum + 1), V(1));
}

/// Turns the sums into relaxation factors, in place.
template <class Real> struct FindRelaxation {
    using Lane = Real;
    View<Real> relaxation;
    Real passes;

    template <int N> VIVACE_INLINE void operator()(Lanes<N> i) const {
        store(relaxation, i, relaxation_for(passes * load(relaxation, i)));
    }
};

/// The ionic part of dV/dt, as LazyStep extrapolates it.
template <class Real> struct IonicRate {
    View<const Real> held, trend;
    View<const std::int8_t> last_phase;
    std::int32_t phase;
};

/// Decides which rows are inactive, and takes them to the end of the macro-step; multirate.hpp has the equations.
/// It follows the cells' part of the first step.
template <class Real> struct MacroStep {
    using Lane = Real;
    static constexpr unsigned resident_threads = sizeof(Real) == 4 ? 1024 : 512;
    SellMatrixView<Real> matrix;
    View<const Real> from, relaxation;
    IonicRate<Real> rate;
    View<Real> to, to_as_well;
    View<Real> inflow;  ///< by diffusion in a step; an active row keeps its voltage at the start of the macro-step here
    View<Real> slope;   ///< the whole change in a step
    View<Real> disturbance;  ///< for buffer_zone.hpp; it must be 0 before
    View<std::uint8_t> flags;
    std::int32_t macro_step_flag;
    Real dt, steps, substeps;
    Real lead;              ///< the steps from the first to where the ionic rate has its mean
    Real per_last_step;     ///< 1 over the steps of the macro-step before
    Real relaxation_scale;  ///< shrinks the relaxation factor, for a long macro-step
    Real tolerance, steepest_rise, steepest_fall, steepest_rest;  ///< of the slope
    Real greatest_lag_error;                                      ///< mV, over the steps of a macro-step
    Real per_departure;                                           ///< the disturbance for each mV

    template <int N> VIVACE_INLINE void operator()(Lanes<N> i) const {
        prefetch(rate.held[i.first]);
        prefetch(rate.trend[i.first]);
        prefetch(relaxation[i.first]);
        prefetch(inflow[i.first]);
        prefetch(slope[i.first]);
        const auto own = load(from, i);
        finish(i, own, matrix.change(from, i, own));
    }

    template <int N, class V> VIVACE_INLINE void finish(Lanes<N> i, const V& own, const V& change) const {
        const V trend = dt * load(rate.trend, i);
        const V age = convert<Real>(rate.phase - convert<std::int32_t>(load(rate.last_phase, i)));
        const V ionic = multiply_add(trend, age, dt * load(rate.held, i));
        const V diffusive = substeps * change;
        // Beside inactive rows, an active row's diffusive current is rough. Its mean rate over the last macro-step is
        // not.
        const auto was_active = (convert<std::int32_t>(load(flags, i)) & std::int32_t{ActiveSet<Real>::stepping}) != 0;
        const V remembered = load(inflow, i);
        const V lagging = select(was_active, (own - remembered) * per_last_step - ionic, remembered);
        const V own_relaxation = load(relaxation, i);
        const V relaxed = multiply_add(relaxation_scale * own_relaxation, diffusive - lagging, lagging);
        const V total = multiply_add(trend, lead, ionic) + relaxed;
        const V departure = abs(total - load(slope, i));
        // The inflow lags by (1/a - 1) macro-steps, and owes the voltage what it brings in that time. At rest the
        // cell holds the voltage itself.
        const auto at_rest = own < resting_voltage;
        const auto in_step = at_rest | (abs(relaxed) * (1 - own_relaxation) <= own_relaxation * greatest_lag_error);
        const auto inactive = in_step & (departure <= tolerance) & (total <= steepest_rise) & (total >= -steepest_fall);
        if (!all(inactive)) store(disturbance, i, select(inactive, 0, per_departure * departure));
        store(inflow, i, select(inactive, relaxed, own));
        store(slope, i, total);
        const auto rests = inactive & at_rest & (abs(total) <= steepest_rest);
        const Batch<std::int32_t, N> kind = macro_step_flag;
        const auto moving = kind + std::int32_t{ActiveSet<Real>::changing};
        store(flags, i,
              convert<std::uint8_t>(
                  select(rests, kind, select(inactive, moving, moving + std::int32_t{ActiveSet<Real>::stepping}))));
        const V end = select(inactive, own + multiply_add(V(steps), total, -ionic), own);
        store(to, i, end);
        store(to_as_well, i, end);
    }
};

/// Lists the slices that have an active row, in one of the two parts of the rows. All threads then count on one word,
/// which lets a warp add up its share first.
struct ListActiveSlices {
    enum Count { interior, outer, changing, kinds };
    View<const std::uint8_t> flags;
    View<std::int32_t> slices, counts;
    Count part;
    std::size_t rows;

    VIVACE_INLINE void operator()(std::size_t slice) const {
        const std::int32_t all = flags_in_slice(flags, slice, rows);
        const auto has = [&](std::int32_t flag) { return (all & flag) != 0; };
        if (has(ActiveSet<float>::changing) && atomic_load(counts[changing]) == 0) atomic_add(counts[changing], 1);
        if (has(ActiveSet<float>::stepping)) slices[atomic_add(counts[part], 1)] = static_cast<std::int32_t>(slice);
    }
};

/// What the macro-steps of an active row's neighbors add to its diffusion.
template <class Real> struct FindInterfaceCorrection {
    using Lane = Real;
    SellMatrixView<Real> matrix;
    View<const Real> before, after, inflow;
    View<Real> jump_correction, inflow_correction;

    template <int N> VIVACE_INLINE void operator()(Lanes<N> listed) const {
        using V = Batch<Real, N>;
        const Lanes<N> i = matrix.active.rows_at(listed);
        const auto active = matrix.active.among(i);
        V whole = 0;
        V by_inflow = 0;
        if (any(active)) {
            matrix.for_entries(i, [&](const auto& weight, const auto& column) {
                const V macro_step = gather(after, column) - gather(before, column);  // 0 if that row is active
                whole = multiply_add(weight, macro_step, whole);
                by_inflow = multiply_add(weight, select(macro_step == 0, 0, gather(inflow, column)), by_inflow);
            });
        }
        store(jump_correction, i, select(active, whole, 0));
        store(inflow_correction, i, select(active, by_inflow, 0));
    }
};

/// Dense output: the voltage so many steps before the end of a macro-step, on the inactive rows' straight lines.
template <class Real> struct InterpolateVoltage {
    using Lane = Real;
    ActiveSet<Real> active;
    View<const Real> from, slope;
    View<Real> to;
    Real steps;

    template <int N> VIVACE_INLINE void operator()(Lanes<N> i) const {
        store(to, i, load(from, i) - select(active.among(i), 0, steps * load(slope, i)));
    }
};

}  // namespace vivace::cardiac
