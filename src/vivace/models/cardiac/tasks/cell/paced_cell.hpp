#pragma once

#include "vivace/engine/run/simulation.hpp"
#include "vivace/models/cardiac/tasks/cell/keys.hpp"

namespace vivace::cardiac {

// The keys must outlive these.

/// With the tissue's step.
std::unique_ptr<Simulation> fixed_step_cell(const PacedCellKeys& keys, const Context& context);
/// With the adaptive one, on the host: a lone cell is quicker there, and has the same bits.
std::unique_ptr<Simulation> adaptive_cell(const PacedCellKeys& keys, const Context& context);

}  // namespace vivace::cardiac
