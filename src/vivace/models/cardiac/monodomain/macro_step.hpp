#pragma once

// The kernels of multirate.hpp.

#include "vivace/models/cardiac/monodomain/lazy_step.hpp"
#include "vivace/models/cardiac/monodomain/wake.hpp"

namespace vivace::cardiac {

/// Each row's sum of magnitudes S. By Gershgorin the stencil's spectral radius is at most twice the largest.
template <class Real> struct SumWeights {
    using Lane = Real;
    Stencil<Real> stencil;
    View<Real> sums;

    template <int N> VIVACE_INLINE void operator()(Lanes<N> i) const {
        Batch<Real, N> sum = 0;
        stencil.for_entries(i, [&](const auto& weight, const auto& /*column*/) { sum += abs(weight); });
        store(sums, i, sum);
    }
};

/// How far a coasting row's inflow follows the true diffusive current in one leap. Forward Euler would follow it all
/// the way, and be unstable; with inertia a leap of p passes is stable while ease < 4/(2 p S + 2).
template <class V> VIVACE_INLINE V ease_for(const V& passes_times_sum) {
    using std::min;
    constexpr double margin = 0.9;
    return min(2 * margin / (passes_times_sum + 1), V(1));
}

/// Turns the sums into eases, in place.
template <class Real> struct FindEase {
    using Lane = Real;
    View<Real> ease;
    Real passes;

    template <int N> VIVACE_INLINE void operator()(Lanes<N> i) const {
        store(ease, i, ease_for(passes * load(ease, i)));
    }
};

/// Decides which rows coast, and takes them to the end of the leap. It follows the cells' part of the first step.
template <class Real> struct Leap {
    using Lane = Real;
    static constexpr unsigned resident_threads = sizeof(Real) == 4 ? 1024 : 512;
    Stencil<Real> stencil;
    View<const Real> from, rate, ease;
    View<Real> to, to_as_well;
    View<Real> inflow;   ///< by diffusion in a step; a busy row keeps its voltage at the start of the leap here
    View<Real> trend;    ///< the whole change in a step
    View<Real> urgency;  ///< for wake.hpp; it must be 0 before
    View<std::uint8_t> flags;
    std::int32_t leap_flag;
    Real dt, steps, substeps;
    Real per_last_step;                                           ///< 1 over the steps of the leap before
    Real haste;                                                   ///< scales the ease, for a long leap
    Real tolerance, steepest_rise, steepest_fall, steepest_rest;  ///< of the trend
    Real greatest_debt;                                           ///< mV, over the steps of a leap
    Real per_departure;                                           ///< the urgency of a trend that has changed by 1 mV

    template <int N> VIVACE_INLINE void operator()(Lanes<N> i) const {
        for (const View<const Real> array : {rate, ease, View<const Real>(inflow), View<const Real>(trend)})
            prefetch(array[i.first]);
        const auto own = load(from, i);
        finish(i, own, stencil.change(from, i, own));
    }

    template <int N, class V> VIVACE_INLINE void finish(Lanes<N> i, const V& own, const V& change) const {
        const V ionic = dt * load(rate, i);
        const V diffusive = substeps * change;
        // Beside coasting rows, a busy row's diffusive current is rough. Its mean rate over the last leap is not.
        const auto was_busy = (convert<std::int32_t>(load(flags, i)) & std::int32_t{Busy<Real>::stepping}) != 0;
        const V remembered = load(inflow, i);
        const V lagging = select(was_busy, (own - remembered) * per_last_step - ionic, remembered);
        const V own_ease = load(ease, i);
        const V eased = multiply_add(haste * own_ease, diffusive - lagging, lagging);
        const V total = ionic + eased;
        const V departure = abs(total - load(trend, i));
        // The inflow lags by (1/ease - 1) leaps, and owes the voltage what it brings in that time. At rest the cell
        // holds the voltage itself.
        const auto at_rest = own < resting_voltage;
        const auto in_step = at_rest | (abs(eased) * (1 - own_ease) <= own_ease * greatest_debt);
        const auto coasts = in_step & (departure <= tolerance) & (total <= steepest_rise) & (total >= -steepest_fall);
        if (!all(coasts)) store(urgency, i, select(coasts, 0, per_departure * departure));
        store(inflow, i, select(coasts, eased, own));
        store(trend, i, total);
        const auto rests = coasts & at_rest & (abs(total) <= steepest_rest);
        const Batch<std::int32_t, N> kind = leap_flag;
        const auto moving = kind + std::int32_t{Busy<Real>::restless};
        store(flags, i,
              convert<std::uint8_t>(
                  select(rests, kind, select(coasts, moving, moving + std::int32_t{Busy<Real>::stepping}))));
        const V end = select(coasts, own + multiply_add(V(steps), total, -ionic), own);
        store(to, i, end);
        store(to_as_well, i, end);
    }
};

/// Lists the slices that have a busy row, in one of the two parts of the rows. All threads then count on one word,
/// which lets a warp add up its share first.
struct ListBusy {
    enum Count { interior, outer, restless, kinds };
    View<const std::uint8_t> flags;
    View<std::int32_t> slices, counts;
    Count part;
    std::size_t rows;

    VIVACE_INLINE void operator()(std::size_t slice) const {
        const std::int32_t all = flags_in_slice(flags, slice, rows);
        const auto has = [&](std::int32_t flag) { return (all & flag) != 0; };
        if (has(Busy<float>::restless) && counts[restless] == 0) atomic_add(counts[restless], 1);
        if (has(Busy<float>::stepping)) slices[atomic_add(counts[part], 1)] = static_cast<std::int32_t>(slice);
    }
};

/// What the leaps of a busy row's neighbors add to its diffusion.
template <class Real> struct FindPull {
    using Lane = Real;
    Stencil<Real> stencil;
    View<const Real> before, after, inflow;
    View<Real> pull, inflow_pull;

    template <int N> VIVACE_INLINE void operator()(Lanes<N> listed) const {
        using V = Batch<Real, N>;
        const Lanes<N> i = stencil.busy.rows_at(listed);
        const auto busy = stencil.busy.among(i);
        V whole = 0;
        V by_inflow = 0;
        if (any(busy)) {
            stencil.for_entries(i, [&](const auto& weight, const auto& column) {
                const V leap = gather(after, column) - gather(before, column);  // 0 if that row is busy
                whole = multiply_add(weight, leap, whole);
                by_inflow = multiply_add(weight, select(leap == 0, 0, gather(inflow, column)), by_inflow);
            });
        }
        store(pull, i, select(busy, whole, 0));
        store(inflow_pull, i, select(busy, by_inflow, 0));
    }
};

/// The voltage within a leap.
template <class Real> struct StepBack {
    using Lane = Real;
    Busy<Real> busy;
    View<const Real> from, trend;
    View<Real> to;
    Real steps;

    template <int N> VIVACE_INLINE void operator()(Lanes<N> i) const {
        store(to, i, load(from, i) - select(busy.among(i), 0, steps * load(trend, i)));
    }
};

}  // namespace vivace::cardiac
