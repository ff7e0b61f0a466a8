#pragma once

#include "vivace/models/cardiac/ionic/cell_kind.hpp"

namespace vivace::cardiac {

/// Each as it is published. The first is the default.
const std::vector<CellKind>& built_in_cells();

}  // namespace vivace::cardiac
