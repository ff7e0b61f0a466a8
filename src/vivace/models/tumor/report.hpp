#pragma once

#include "vivace/engine/simulation.hpp"
#include "vivace/models/tumor/case.hpp"

namespace vivace::tumor {

/// Gives the results and the figures, and writes the NIfTI files. Collective.
void report(const TumorCase& setup, Simulation& simulation, const History& history, const Communicator& ranks,
            Outcome& outcome);

}  // namespace vivace::tumor
