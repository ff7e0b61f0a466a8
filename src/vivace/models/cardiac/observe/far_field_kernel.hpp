#pragma once

#include <array>

#include "vivace/core/exact_sum.hpp"
#include "vivace/device/view.hpp"

namespace vivace::cardiac {

/// Where a row lies, and what turns its change in a step of diffusion back into its current (A V)_i.
struct alignas(16) CurrentSource {
    float x, y, z, current_per_change;
};

/// The sum of (A V)_i / r_i, at a few electrodes.
template <class Real> struct SumFarField {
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

}  // namespace vivace::cardiac
