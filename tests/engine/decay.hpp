#pragma once

// The smallest model there could be, for testing the engine: numbered levels that each decay at their own rate.

#include "vivace/core/exact_sum.hpp"
#include "vivace/core/math.hpp"
#include "vivace/device/for_each.hpp"

namespace vivace::test {

struct Decay {
    using Lane = double;
    View<const double> rate;
    View<double> level;
    template <int N> VIVACE_INLINE void operator()(Lanes<N> i) const {
        store(level, i, load(level, i) * math::exp(-0.125 * load(rate, i)));
    }
};

struct TotalLevel {
    View<const double> level;
    VIVACE_INLINE ExactSum operator()(std::size_t i) const { return ExactSum(level[i]); }
};

}  // namespace vivace::test
