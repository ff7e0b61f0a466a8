#pragma once

#include "vivace/engine/context/context.hpp"
#include "vivace/models/cardiac/ionic/cell_kind.hpp"

namespace vivace::cardiac {

/// The loosest tolerance, from 0.01 down to 0.0003 mV, with which the adaptive step ends the cell's first beat within
/// 0.3 ms of where a very short fixed step does. It is 0 if there is none, as for some models with switches in their
/// equations.
double find_tolerance(const CellKind& cell, const Context& context);

}  // namespace vivace::cardiac
