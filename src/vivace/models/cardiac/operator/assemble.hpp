#pragma once

#include "vivace/models/cardiac/mesh/discretization.hpp"
#include "vivace/models/cardiac/operator/rows.hpp"

namespace vivace::cardiac {

/// Some unknowns' rows of the tissue's scheme. The rows and the columns of the whole matrix each sum to zero.
/// `halvings` counts, for every unknown, how often its finite-volume correction has been halved; or it is empty.
SparseMatrix assemble(const Discretization& tissue, const Diffusivities& diffusivities,
                      std::span<const std::int32_t> unknowns, std::span<const std::uint8_t> halvings, Device device);

/// Of each corner's linear shape function, within the element's own line, plane or volume.
std::array<Vec3, 4> shape_gradients(const Mesh& mesh, std::size_t element);

}  // namespace vivace::cardiac
