#pragma once

#include "vivace/io/hdf5/hdf5.hpp"
#include "vivace/models/agents/tissue/tissue.hpp"

namespace vivace::agents {

/// Cells in the plane through the centroid.
struct CrossSection {
    std::vector<float> x, y, radius, type, phase, pressure, volume;

    /// On the root. Collective.
    static CrossSection through(Tissue& tissue, const Vec3& centroid);
    static CrossSection stored_in(const hdf5::File& file);
    void store(hdf5::File& file) const;
};

}  // namespace vivace::agents
