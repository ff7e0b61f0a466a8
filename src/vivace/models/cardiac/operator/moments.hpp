#pragma once

#include "vivace/core/exact_sum.hpp"
#include "vivace/device/view.hpp"

namespace vivace::cardiac {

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
    View<const std::uint8_t> flags = {};  ///< or none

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
