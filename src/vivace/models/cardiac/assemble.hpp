#pragma once

#include "vivace/models/cardiac/rows.hpp"
#include "vivace/models/cardiac/tissue.hpp"

namespace vivace::cardiac {

/// Some unknowns' rows of the tissue's scheme. The rows and the columns of the whole matrix each sum to zero.
/// `halvings` counts, for every unknown, how often its finite-volume correction has been halved; or it is empty.
Rows assemble(const Tissue& tissue, std::span<const std::int32_t> unknowns, std::span<const std::uint8_t> halvings,
              Device device);

}  // namespace vivace::cardiac
