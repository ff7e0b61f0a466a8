#pragma once

#include "vivace/engine/run/simulation.hpp"
#include "vivace/models/cardiac/tasks/cell/keys.hpp"

namespace vivace::cardiac {

/// The keys must outlive it.
std::unique_ptr<Simulation> paced_cell(const PacedCellKeys& keys, const Context& context);

}  // namespace vivace::cardiac
