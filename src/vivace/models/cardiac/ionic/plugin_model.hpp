#pragma once

#include "vivace/engine/plugins/plugin.hpp"
#include "vivace/models/cardiac/ionic/cell_kind.hpp"

namespace vivace::cardiac {

/// The cell of a plug-in, as it is written.
CellKind plugin_cell(const Plugin& plugin);

/// What `vivace compile` has found, which is kept beside the plug-in's libraries.
std::optional<CellLimits> stored_limits(const Plugin& plugin);
void store_limits(const Plugin& plugin, const CellLimits& limits);

}  // namespace vivace::cardiac
