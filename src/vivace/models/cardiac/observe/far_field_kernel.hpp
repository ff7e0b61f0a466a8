#pragma once

#include <array>

#include "vivace/device/view.hpp"

namespace vivace::cardiac {

/// Where a row lies, and what turns its change in a step of diffusion back into its current (A V)_i.
struct alignas(16) CurrentSource {
    float x, y, z, current_per_change;
};

/// The sum of (A V)_i / r_i, at a few electrodes.
template <class Real> struct SumFarField {
    static constexpr int electrodes = 9;
    /// Terms are added as integers of this unit, in mV mm^2/ms, so that their order does not matter. A sum wraps at
    /// 8e6.
    static constexpr double unit = 0x1p-40;
    struct Sums {
        std::array<std::uint64_t, electrodes> at{};
        VIVACE_INLINE Sums& operator+=(const Sums& other) {
            for (int e = 0; e < electrodes; ++e) at[e] += other.at[e];
            return *this;
        }
        double value(int e) const { return unit * static_cast<double>(static_cast<std::int64_t>(at.at(e))); }
    };
    View<const Real> change;
    View<const CurrentSource> sources;
    std::array<std::array<Real, 3>, electrodes> places;
    int count;

    VIVACE_INLINE Sums operator()(std::size_t i) const {
        Sums sums;
        const CurrentSource source = sources[i];
        const Real current = change[i] * source.current_per_change * static_cast<Real>(1 / unit);
        VIVACE_UNROLL
        for (int e = 0; e < electrodes; ++e) {
            if (e >= count) continue;
            const Real squared =
                square(source.x - places[e][0]) + square(source.y - places[e][1]) + square(source.z - places[e][2]);
            sums.at[e] = static_cast<std::int64_t>(current * reciprocal(sqrt(Batch<Real, 1>(squared)))[0]);
        }
        return sums;
    }
};

}  // namespace vivace::cardiac
