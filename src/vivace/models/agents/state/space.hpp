#pragma once

#include "vivace/core/box.hpp"
#include "vivace/core/vec3.hpp"
#include "vivace/device/word4.hpp"

namespace vivace::agents {

/// The unit vector along `a`. Zero stays zero, and a vector that is much shorter than `floor` stays short.
VIVACE_INLINE Vec3 direction_of(const Vec3& a, double floor = 0) {
    const double length = std::sqrt(dot(a, a) + floor * floor);
    return length > 0 ? (1 / length) * a : Vec3{};
}

/// Neighbors see each other's positions in ticks of 2^-16 um, as integers that wrap: differences are then exact.
inline constexpr float ticks_per_um = 65536;

VIVACE_INLINE std::uint32_t ticks_of(double um) {
    return static_cast<std::uint32_t>(reinterpret<std::uint64_t>(um * ticks_per_um + 0x1.8p52));  // which rounds
}
template <class Word> VIVACE_INLINE auto ticks_between(const Word& a, const Word& b) {
    return convert<float>(reinterpret<std::int32_t>(a - b));
}

/// What a cell's neighbors need of it at every step: x, y and z in ticks, and the bits of its radius in ticks.
using Body = Word4;

enum class Bounds { wall, periodic, open, absorb };

/// The domain and its voxels.
struct Space {
    Vec3 low, high;
    double voxel;
    Int3 voxels;
    int dimensions;
    Bounds bounds;
    double voxel_depth;  ///< along z; it differs from the edge only in a 2-D case

    VIVACE_INLINE bool is_periodic() const { return bounds == Bounds::periodic; }
    VIVACE_INLINE double side(int axis) const { return high[axis] - low[axis]; }
    VIVACE_INLINE double voxel_volume() const { return voxel * voxel * voxel_depth; }

    VIVACE_INLINE bool holds(const Vec3& x) const {
        bool inside = true;
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis)
            inside = inside && (axis >= dimensions || (x[axis] >= low[axis] && x[axis] <= high[axis]));
        return inside;
    }

    /// Whether a point lies more than a voxel beyond sides that no cell can leave by.
    VIVACE_INLINE bool shuts_out(const Vec3& x) const {
        bool beyond = false;
        for (int axis = 0; axis < dimensions; ++axis)
            beyond = beyond || x[axis] < low[axis] - voxel || x[axis] > high[axis] + voxel;
        return beyond && (bounds == Bounds::wall || is_periodic());
    }

    /// The nearest one, for a point outside.
    VIVACE_INLINE Int3 voxel_at(const Vec3& x) const {
        Int3 p{};
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const double at = (x[axis] - low[axis]) / voxel;
            p[axis] = at < 0 ? 0 : at < voxels[axis] ? static_cast<int>(at) : voxels[axis] - 1;
        }
        return p;
    }

    VIVACE_INLINE Vec3 wrapped(Vec3 x) const {
        if (!is_periodic()) return x;
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (axis < dimensions && (x[axis] < low[axis] || x[axis] >= high[axis]))
                x[axis] -= side(axis) * std::floor((x[axis] - low[axis]) / side(axis));
        }
        return x;
    }
};

}  // namespace vivace::agents
