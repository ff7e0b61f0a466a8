#pragma once

#include "vivace/engine/plugins/plugin.hpp"
#include "vivace/models/cardiac/ionic/cell_kind.hpp"

namespace vivace::cardiac {

/// The cell of a plug-in, as it is written.
CellKind plugin_cell(const Plugin& plugin);

}  // namespace vivace::cardiac
