#pragma once

#include "vivace/models/cardiac/mesh/discretization.hpp"
#include "vivace/models/cardiac/setup/substrate_keys.hpp"

namespace vivace::cardiac {

/// For each region that asks for velocities, the diffusivities that give them: along, across and normal. They are
/// found with the region's own cells and kind of mesh, and the case's scheme and step. Notes a problem where there are
/// none.
std::map<std::size_t, Vec3> tuned_diffusivities(const Discretization& tissue, const SubstrateKeys& keys, double dt,
                                                Device device, Problems& problems);

}  // namespace vivace::cardiac
