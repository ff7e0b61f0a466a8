#pragma once

#include "vivace/engine/run/simulation.hpp"
#include "vivace/models/tumor/mixture/inputs.hpp"

namespace vivace::tumor {

/// Gives the results and the figures, and writes the NIfTI files. Collective.
void report(const Parameters& parameters, const Inputs& inputs, Simulation& simulation, double outline_level,
            const History& history, const Context& context, Outcome& outcome);

}  // namespace vivace::tumor
