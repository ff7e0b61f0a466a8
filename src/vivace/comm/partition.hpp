#pragma once

#include <vector>

#include "vivace/core/box.hpp"

namespace vivace {

/// A grid cut into one box for each rank. Cuts lie on multiples of a power of two, four at least, so that the
/// grid can be coarsened without moving a voxel to another rank.
class Partition {
public:
    /// Throws InputError if the grid is too small for so many ranks.
    Partition(const Int3& cells, int ranks);

    Int3 cells() const { return {cuts_[0].back(), cuts_[1].back(), cuts_[2].back()}; }
    Box box(int rank) const;

    bool can_halve() const;
    /// The same boxes on the grid of half as many voxels, rounded up.
    Partition halved() const;

private:
    std::array<std::vector<int>, 3> cuts_;  // from 0 to the length of the axis
};

}  // namespace vivace
