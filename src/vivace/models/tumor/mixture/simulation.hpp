#pragma once

#include "vivace/engine/run/simulation.hpp"
#include "vivace/models/tumor/mixture/inputs.hpp"

namespace vivace::tumor {

/// In the precision, and on the kind of grid, that the parameters ask for. They and the inputs must outlive it.
std::unique_ptr<Simulation> make_simulation(const Parameters& parameters, const Inputs& inputs, const Context& context);

}  // namespace vivace::tumor
