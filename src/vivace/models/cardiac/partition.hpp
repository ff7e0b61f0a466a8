#pragma once

#include "vivace/models/cardiac/diffusion.hpp"
#include "vivace/models/cardiac/tissue.hpp"

namespace vivace::cardiac {

/// Equal shares with short borders, by METIS. Collective.
Partition partition(const Tissue& tissue, const Communicator& ranks);

}  // namespace vivace::cardiac
