#pragma once

// Following a solution with the blocks. Defined for float and double.

#include "vivace/numerics/blocks/grid.hpp"

namespace vivace {

/// The tree that a field of `steepness`, some difference from voxel to voxel, asks for. An octant above the threshold
/// is refined, or stays finest, and so are those around it. One is coarsened if its parent would be below half the
/// threshold. Collective.
template <class Real> BlockTree tree_for(const BlockGrid<Real>& grid, View<const Real> steepness, double threshold);

/// Moves fields to another tree on the same grid, and keeps their integrals.
template <class Real> class Regridding {
public:
    Regridding(const BlockGrid<Real>& from, BlockGrid<Real>& to);

    /// Fields that are shares of one whole go together: their sum then stays within its bounds too. Collective.
    void move(const std::vector<GridField<Real>*>& shares) const;

private:
    const BlockGrid<Real>& from_;
    BlockGrid<Real>& to_;
    Route kept_;
    std::vector<Route> born_;  // on each level from 1
};

/// The highest value in each octant of some blocks.
template <class Real> struct OctantPeak {
    View<const Block> blocks;
    View<const Real> field;
    View<Real> peaks;

    VIVACE_INLINE void operator()(std::size_t i) const {
        const Block& block = blocks[i / 8];
        const Box box = octant_of(block.box, static_cast<int>(i % 8));
        Real peak = 0;
        for (int z = box.first[2]; z < box.end[2]; ++z) {
            for (int y = box.first[1]; y < box.end[1]; ++y) {
                for (int x = box.first[0]; x < box.end[0]; ++x)
                    peak = std::max(peak, field[block.layout.index({x, y, z})]);
            }
        }
        peaks[i] = peak;
    }
};

}  // namespace vivace
