#pragma once

// The kernels beside the main one in lazy_step.hpp.

#include "vivace/core/exact_sum.hpp"
#include "vivace/models/cardiac/stencil.hpp"

namespace vivace::cardiac {

/// A step of diffusion alone; or, with `keep` = 0, only the change that it would make.
template <class Real> struct Diffuse {
    using Lane = Real;
    static constexpr unsigned resident_threads = sizeof(Real) == 4 ? 1024 : 512;
    Stencil<Real> stencil;
    View<const Real> from;
    View<Real> to;
    Real keep = 1;

    template <int N> VIVACE_INLINE void operator()(Lanes<N> i) const {
        const auto own = load(from, i);
        store(to, i, keep * own + stencil.change(from, i, own));
    }
};

/// A step of diffusion for several fields, on one read of the matrix. Each gets the bits that Diffuse would give it.
template <class Real> struct DiffuseTogether {
    using Lane = Real;
    static constexpr unsigned resident_threads = Diffuse<Real>::resident_threads;
    static constexpr int most_fields = 4;
    Stencil<Real> stencil;
    std::array<View<const Real>, most_fields> from;
    std::array<View<Real>, most_fields> to;
    int fields;

    template <int N> VIVACE_INLINE void operator()(Lanes<N> i) const {
        const auto for_fields = [&](const auto& visit) {
            VIVACE_UNROLL
            for (int f = 0; f < most_fields; ++f) {
                if (f < fields) visit(f);
            }
        };
        std::array<Batch<Real, N>, most_fields> own{}, total{};
        for_fields([&](int f) { own[f] = load(from[f], i); });
        stencil.for_entries(i, [&](const auto& weight, const auto& column) {
            for_fields([&](int f) { total[f] = multiply_add(weight, gather(from[f], column) - own[f], total[f]); });
        });
        for_fields([&](int f) { store(to[f], i, own[f] + total[f]); });
    }
};

/// Where a row lies, and what turns its change in a step of diffusion back into its current (A V)_i.
struct alignas(16) CurrentSource {
    float x, y, z, current_per_change;
};

/// The sum of (A V)_i / r_i, at a few electrodes.
template <class Real> struct FarField {
    static constexpr int electrodes = 9;
    struct Sums {
        std::array<ExactSum, electrodes> at{};
        VIVACE_INLINE Sums& operator+=(const Sums& other) {
            for (int e = 0; e < electrodes; ++e) at[e] += other.at[e];
            return *this;
        }
    };
    View<const Real> change;
    View<const CurrentSource> sources;
    std::array<std::array<Real, 3>, electrodes> places;
    int count;

    VIVACE_INLINE Sums operator()(std::size_t i) const {
        Sums sums;
        const CurrentSource source = sources[i];
        const Real current = change[i] * source.current_per_change;
        VIVACE_UNROLL
        for (int e = 0; e < electrodes; ++e) {
            if (e >= count) continue;
            const Real squared =
                square(source.x - places[e][0]) + square(source.y - places[e][1]) + square(source.z - places[e][2]);
            sums.at[e] = ExactSum(current / std::sqrt(squared));
        }
        return sums;
    }
};

/// The voltage at a few rows. The fused step never stores the voltage after diffusion, so this works it out again.
template <class Real> struct Sample {
    Stencil<Real> stencil;
    View<const Real> from;
    View<const std::int32_t> rows;
    View<Real> samples;
    bool diffusing;

    VIVACE_INLINE void operator()(std::size_t probe) const {
        const Lanes<1> row{static_cast<std::size_t>(rows[probe])};
        const auto own = load(from, row);
        store(samples, Lanes<1>{probe}, diffusing ? own + stencil.change(from, row, own) : own);
    }
};

template <class Real> struct Standardize {
    using Lane = Real;
    View<Real> x;
    Real mean, scale;
    template <int N> VIVACE_INLINE void operator()(Lanes<N> i) const { store(x, i, (load(x, i) - mean) * scale); }
};

/// Sums over a field, weighted by each row's share of the tissue.
struct Moments {
    ExactSum mean, mean_square, flagged;
    Extent extent;

    VIVACE_INLINE Moments& operator+=(const Moments& other) {
        mean += other.mean;
        mean_square += other.mean_square;
        flagged += other.flagged;
        extent += other.extent;
        return *this;
    }
};

template <class Real> struct MomentsOf {
    View<const Real> x;
    View<const double> share;
    View<const std::uint8_t> flags;  ///< or none

    VIVACE_INLINE Moments operator()(std::size_t i) const {
        const double value = x[i];
        const bool flagged = flags.data() != nullptr && flags[i] != 0;
        return {ExactSum(share[i] * value),
                ExactSum(share[i] * value * value),
                ExactSum(flagged ? share[i] : 0),
                {value, value}};
    }
};

}  // namespace vivace::cardiac
