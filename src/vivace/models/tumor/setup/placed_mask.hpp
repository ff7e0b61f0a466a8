#pragma once

#include "vivace/models/tumor/grid/domain.hpp"
#include "vivace/models/tumor/setup/tumor_mask.hpp"

namespace vivace::tumor {

/// The profile of a tumor's diffuse edge.
struct DiffuseEdge {
    double steepness;  ///< in 1/mm

    /// The tumor's share at a signed distance from its surface, which is negative within.
    double inside(double distance) const { return (1 - std::tanh(steepness * distance)) / 2; }
};

/// A mask's tumor in the middle of a grid that takes the scan's axes.
struct PlacedMask {
    Domain grid;  ///< with its lengths, and its place in the scan's world
    // Around the tumor, in the grid's own coordinates:
    Image distances;  ///< to its surface, negative within
    Image dead_shares;

    double distance_at(const Vec3& point) const;
    double dead_share_at(const Vec3& point) const { return dead_shares.sample(dead_shares.placement.index(point)); }
};

/// A grid without lengths becomes twice as long as the tumor. Throws InputError if the grid does not suit it.
PlacedMask place_mask(const TumorMask& mask, Domain grid, DiffuseEdge edge, Problems& problems);

}  // namespace vivace::tumor
