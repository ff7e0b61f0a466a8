#pragma once

#include "vivace/models/cardiac/tissue.hpp"

namespace vivace::cardiac {

/// The diffusivities that give a region its velocities: along, across and normal. They are found on a small bar with
/// the region's cells and mean edge, and the case's own scheme and step. Notes a problem if there are none.
Vec3 tuned_diffusivity(const Tissue& tissue, const SubstrateKeys& keys, std::size_t region, double dt, Device device,
                       Problems& problems);

}  // namespace vivace::cardiac
