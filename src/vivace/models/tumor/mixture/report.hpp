#pragma once

#include "vivace/engine/run/simulation.hpp"
#include "vivace/models/tumor/mixture/inputs.hpp"

namespace vivace::tumor {

/// The named fields at every voxel, of which a frame may have only some.
using WholeFields = std::function<std::vector<Field>(const std::vector<std::string>& names)>;

/// Gives the results and the figures, and writes the NIfTI files. Collective.
void report(const Parameters& parameters, const Inputs& inputs, Simulation& simulation, const WholeFields& whole,
            double outline_level, const History& history, const Context& context, Outcome& outcome);

}  // namespace vivace::tumor
