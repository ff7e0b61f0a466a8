#pragma once

#include "vivace/device/voxels.hpp"

namespace vivace {

/// Every so many voxels along each axis, each from the middle of those that it stands for.
struct VoxelSample {
    Int3 cells;
    int stride = 1;

    /// The coordinate of the i-th along an axis.
    constexpr int voxel(int axis, int i) const { return i * stride + std::min(stride / 2, cells[axis] - 1); }
    /// Those that lie in a box of voxels, by their own numbers.
    Box within(Box box) const {
        for (int axis = 0; axis < 3; ++axis) {
            for (int* bound : {&box.first[axis], &box.end[axis]})
                *bound = (*bound - voxel(axis, 0) + stride - 1) / stride;
        }
        return box;
    }
};

/// Copies a box of such a sample to an array without margins.
template <class Real, class To> struct PackVoxels {
    VoxelSample sample;
    Box box;
    Layout layout;
    View<const Real> field;
    View<To> packed;

    VIVACE_INLINE void operator()(std::size_t i) const {
        const Int3 p = box.voxel(static_cast<unsigned>(i));
        packed[i] =
            static_cast<To>(field[layout.index({sample.voxel(0, p[0]), sample.voxel(1, p[1]), sample.voxel(2, p[2])})]);
    }
};

}  // namespace vivace
