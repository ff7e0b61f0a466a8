#pragma once

// The kernels beside the main one in step.hpp.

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
