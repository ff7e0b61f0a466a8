#pragma once

#include "vivace/engine/plugins/plugin.hpp"
#include "vivace/models/cardiac/ionic/cell_kind.hpp"

namespace vivace::cardiac {

/// The cell of a plug-in, with the values that its parameters have been given.
CellKind plugin_cell(const Plugin& plugin);

}  // namespace vivace::cardiac
