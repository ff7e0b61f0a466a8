#pragma once

// A run's last word: its results, its tables and its figures.

#include "vivace/models/receptors/simulate/simulation.hpp"

namespace vivace::receptors {

struct EndedRun {
    const SimulateCase& parameters;
    const BrownianSimulation& simulation;
    const CountHistory& record;  ///< whose last time is the present
    const Context& context;
};

/// Collective. `folder` is null on all ranks but the root.
void conclude_run(const EndedRun& run, Outcome& outcome);

}  // namespace vivace::receptors
