#pragma once

#include "vivace/engine/run/simulation.hpp"
#include "vivace/models/tumor/mixture/case.hpp"

namespace vivace::tumor {

/// In the case's precision. The case must be prepared, and outlive it.
std::unique_ptr<Simulation> make_simulation(const MixtureCase& setup, const Context& context);

}  // namespace vivace::tumor
