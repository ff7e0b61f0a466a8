#pragma once

#include <cstdint>
#include <vector>

#include "vivace/core/box.hpp"

namespace vivace {

/// The voxels of half the resolution that a box touches.
constexpr Box halved(Box box) {
    for (int axis = 0; axis < 3; ++axis) box.first[axis] >>= 1, box.end[axis] = (box.end[axis] + 1) >> 1;
    return box;
}

/// The same space, `levels` finer. Along a flat axis it must be clipped.
constexpr Box doubled(Box box, int levels = 1) {
    for (int axis = 0; axis < 3; ++axis) box.first[axis] *= 1 << levels, box.end[axis] *= 1 << levels;
    return box;
}

/// Which blocks of 16 voxels a side exist on each level of a grid. Level 0 is whole, each further one has half the
/// spacing, and a block refines one octant of its parent. Blocks that touch, if only at a corner, are at most one level
/// apart. They are numbered by level, and then along Morton's curve.
class BlockTree {
public:
    static constexpr int side = 16;
    /// A block's level and place. It sorts as blocks are numbered.
    using Id = std::uint64_t;

    /// Level 0 alone. `cells` are those of level `finest`, and multiples of 2^finest but along flat axes.
    BlockTree(int dimensions, const Int3& cells, int finest);
    /// The least tree on the same grid that has these blocks.
    BlockTree with(std::vector<Id> wanted) const;
    BlockTree without_finest() const;

    int dimensions() const { return dimensions_; }
    int finest() const { return static_cast<int>(wholes_.size()) - 1; }
    const Box& whole(int level) const { return wholes_[level]; }
    const std::vector<Id>& ids() const { return ids_; }
    int size() const { return static_cast<int>(ids_.size()); }
    /// The number of a level's first block; or size(), beyond the finest.
    int first_of(int level) const;

    int level(int block) const;
    Box box(int block) const;
    /// -1 if there is none.
    int find(Id id) const;
    /// The blocks of a level that overlap some of its voxels.
    std::vector<int> touching(int level, const Box& voxels) const;
    /// Adds the ids of all that could.
    void cover(int level, const Box& voxels, std::vector<Id>& ids) const;
    /// A bit for each octant that a finer block covers.
    unsigned covered(int block) const;

private:
    Box box_of(Id id) const;

    int dimensions_;
    std::vector<Box> wholes_;
    std::vector<Id> ids_;
};

/// Octants are numbered with x in the lowest bit. Those beyond a wall are empty.
constexpr Box octant_of(Box block, int octant) {
    for (int axis = 0; axis < 3; ++axis) {
        block.first[axis] += (octant >> axis & 1) * BlockTree::side / 2;
        const int end = block.first[axis] + BlockTree::side / 2;
        if (end < block.end[axis]) block.end[axis] = end;
    }
    return block;
}

}  // namespace vivace
