#pragma once

#include <numbers>

#include "vivace/core/read_keys.hpp"
#include "vivace/io/images/nifti.hpp"

namespace vivace::tumor {

/// The volume of a ball of radius 1.
inline double unit_ball(int dimensions) {
    return std::array{1.0, 2.0, std::numbers::pi, 4 * std::numbers::pi / 3}.at(dimensions);
}

/// The [grid] table: a box of cubic voxels with one corner at the origin.
struct Domain {
    enum class Wall { open, mirror };
    std::vector<int> lengths;
    double spacing = 0.04;
    std::vector<Wall> low{Wall::open}, high{Wall::open};
    Vec3 origin{};        ///< the low corner; not zero only for a window on a part
    Placement placement;  ///< in the scan's world, if the case has a scan

    void declare(Keys& keys);
    void check(Problems& problems);

    int dimensions() const { return static_cast<int>(lengths.size()); }
    Int3 cells() const;
    Box box() const { return {{}, cells()}; }
    Vec3 center_of(const Int3& voxel) const;
    Vec3 middle() const;
    /// The voxel that holds a point, or the nearest one.
    Int3 voxel_at(const Vec3& point) const;
    bool is_open(int axis, int side) const;
    /// Whether one wall of the axis, and one only, is a mirror: the grid then holds half of what it stands for.
    bool is_halved(int axis) const { return axis < dimensions() && is_open(axis, 0) != is_open(axis, 1); }
    /// The volume that a voxel stands for, its mirror images included; an area in two dimensions.
    double voxel_volume() const;
    std::string volume_unit() const;
};

}  // namespace vivace::tumor
