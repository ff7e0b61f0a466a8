#pragma once

// The kernels of coasting.hpp.

#include "vivace/models/cardiac/stencil.hpp"

namespace vivace::cardiac {

inline constexpr double resting_voltage = -75;  // mV; below this a cell has no fast process left

/// How far a coasting row's inflow follows the true diffusive current in one leap. Forward Euler would follow it all
/// the way, and be unstable; with inertia a leap of p passes is stable while ease < 4/(p rho + 2), and by Gershgorin
/// rho is at most twice the row's sum of magnitudes.
template <class Real> struct FindEase {
    using Lane = Real;
    Stencil<Real> stencil;
    View<Real> ease;
    Real passes;

    template <int N> VIVACE_INLINE void operator()(Lanes<N> i) const {
        constexpr double margin = 0.9;
        Batch<Real, N> sum = 0;
        stencil.for_entries(i, [&](const auto& weight, const auto& /*column*/) { sum += abs(weight); });
        store(ease, i, min(2 * margin / (passes * sum + 1), 1));
    }
};

/// Decides which rows coast, and takes them to the end of the leap. It follows the cells' part of the first step.
template <class Real> struct Leap {
    using Lane = Real;
    static constexpr unsigned resident_threads = sizeof(Real) == 4 ? 1024 : 512;
    Stencil<Real> stencil;
    View<const Real> from, rate, ease;
    View<Real> to, to_as_well;
    View<Real> inflow, trend;  ///< in a step: by diffusion, and in all
    View<std::uint8_t> flags;
    Real dt, steps, substeps;
    Real haste;                                                   ///< scales the ease, for a long leap
    Real tolerance, steepest_rise, steepest_fall, steepest_rest;  ///< of the trend

    template <int N> VIVACE_INLINE void operator()(Lanes<N> i) const {
        for (const View<const Real> array : {rate, ease, View<const Real>(inflow), View<const Real>(trend)})
            prefetch(array[i.first]);
        const auto own = load(from, i);
        finish(i, own, stencil.change(from, i, own));
    }

    template <int N, class V> VIVACE_INLINE void finish(Lanes<N> i, const V& own, const V& change) const {
        const V ionic = dt * load(rate, i);
        const V diffusive = substeps * change;
        const V lagging = load(inflow, i);
        const V eased = multiply_add(haste * load(ease, i), diffusive - lagging, lagging);
        const V total = ionic + eased;
        const auto coasts =
            (abs(total - load(trend, i)) <= tolerance) & (total <= steepest_rise) & (total >= -steepest_fall);
        store(inflow, i, select(coasts, eased, diffusive));
        store(trend, i, ionic + select(coasts, eased, diffusive));
        const auto rests = coasts & (own < resting_voltage) & (abs(total) <= steepest_rest);
        const Batch<std::int32_t, N> kind = haste < 1 ? Busy<Real>::long_leap : 0;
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
        std::array<std::uint64_t, Slice::rows / 8> words;
        memcpy(&words, __builtin_assume_aligned(&flags[slice * Slice::rows], 16), sizeof words);
        std::uint64_t all = 0;
        VIVACE_UNROLL
        for (std::size_t k = 0; k < words.size(); ++k) {  // a CPU flags the padding too, which must not count
            const std::size_t first = slice * Slice::rows + 8 * k;
            if (first < rows) all |= rows - first >= 8 ? words[k] : words[k] << 8 * (8 - (rows - first));
        }
        const auto has = [&](std::uint64_t flag) { return (all & flag * 0x0101010101010101) != 0; };
        if (has(Busy<float>::restless) && counts[restless] == 0) atomic_add(counts[restless], 1);
        if (has(Busy<float>::stepping)) slices[atomic_add(counts[part], 1)] = static_cast<std::int32_t>(slice);
    }
};

/// What the leaps of a busy row's neighbors add to its diffusion.
template <class Real> struct FindPull {
    using Lane = Real;
    Stencil<Real> stencil;
    View<const Real> before, after;
    View<Real> pull;

    template <int N> VIVACE_INLINE void operator()(Lanes<N> listed) const {
        const Lanes<N> i = stencil.busy.rows_at(listed);
        if (N > 1 && !any(stencil.busy.among(i))) return store(pull, i, 0);
        Batch<Real, N> total = 0;
        stencil.for_entries(i, [&](const auto& weight, const auto& column) {
            total = multiply_add(weight, gather(after, column) - gather(before, column), total);
        });
        store(pull, i, select(stencil.busy.among(i), total, 0));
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
