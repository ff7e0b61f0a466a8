#pragma once

// A tumor's outline on the voxels of a scan. A curved, diffuse edge holds more outside its half level than it lacks
// inside, so the outline is cut at the level of the tumor's share of the cells that encloses the tumor's volume.

#include "vivace/io/images/nifti.hpp"

namespace vivace::tumor {

/// A field on a grid that lies somewhere in a scan's world.
struct PlacedField {
    Box voxels;
    Placement placement;
    BoxReader read;

    /// Trilinear at some voxels of another lattice; zero beyond the grid.
    std::vector<float> on(const Placement& lattice, const Box& box) const;
};

/// The tumor's share of the cells, from the viable, dead and matrix fractions.
BoxReader share_reader(const BoxReader& viable, const BoxReader& dead, const BoxReader& matrix);

struct Outline {
    Box reach{{}, {1, 1, 1}};  ///< holds the whole tumor and its edge, wherever the scan itself may end
    double level = 0.5;        ///< the voxels with a higher share are tumor
};

Outline outline_on(const Placement& lattice, const PlacedField& share);

}  // namespace vivace::tumor
