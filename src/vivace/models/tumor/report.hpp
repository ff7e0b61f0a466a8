#pragma once

#include "vivace/engine/simulation.hpp"
#include "vivace/models/tumor/case.hpp"

namespace vivace::tumor {

/// Gives the results and the figures, and writes the NIfTI files. Collective.
void report(const TumorCase& setup, Simulation& simulation, double outline_level, const History& history,
            const Context& context, Outcome& outcome);

}  // namespace vivace::tumor
