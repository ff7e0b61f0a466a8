#pragma once

#include "vivace/core/box.hpp"

namespace vivace::multigrid {

/// A rank's box, cut into the tiles of a wavefront (see wavefront.hpp).
struct Tiling {
    Box own;
    Int3 size;   ///< of a tile without its rim, in voxels; even
    Int3 count;  ///< of tiles
    int strips;  ///< the most that a tile has, with its rim

    constexpr int tiles() const { return count[0] * count[1] * count[2]; }
    constexpr Box tile(int number) const {
        Box box{Box{{}, count}.voxel(number), {}};
        for (int axis = 0; axis < 3; ++axis) {
            box.first[axis] = own.first[axis] + box.first[axis] * size[axis];
            box.end[axis] = std::min(box.first[axis] + size[axis], own.end[axis]);
        }
        return box;
    }
};

/// What runs tiles: a thread of a CPU, or a multiprocessor of a GPU.
struct Workers {
    int count;
    int lanes;        ///< of a strip
    int most_strips;  ///< that its quick memory holds
    int idle_strips;  ///< that it would have done in the time that each step waits
};

/// The tiling that should finish first. Small tiles keep all workers busy, and large ones have less rim to do twice.
/// No bit of a result depends on the choice.
Tiling best_tiling(const Box& own, const Int3& cells, int stages, const Workers& workers);

}  // namespace vivace::multigrid
