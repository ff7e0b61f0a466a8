#pragma once

// A run's results, its tables and its figures.

#include "vivace/models/receptors/simulate/simulation.hpp"

namespace vivace::receptors {

struct EndedRun {
    const SimulateParameters& parameters;
    const SimulateInputs& inputs;
    std::uint64_t seed;
    const BrownianSimulation& simulation;
    const CountHistory& outputs;  ///< the rows of the output times
    const CountHistory& record;   ///< the same, and a last one for the present if that is none of them
    const Context& context;
};

/// Collective.
void conclude_run(const EndedRun& run, Outcome& outcome);

}  // namespace vivace::receptors
