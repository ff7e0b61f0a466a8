#pragma once

#include "vivace/engine/run/simulation.hpp"
#include "vivace/models/agents/case.hpp"
#include "vivace/models/agents/output/observables.hpp"
#include "vivace/models/agents/tissue/tissue.hpp"

namespace vivace::agents {

struct Measurements {
    double time = 0;
    Observables first;  ///< of this rank's first replica
    std::vector<Observables::Reading> mean;
    std::vector<double> sd;
    std::vector<std::vector<double>> of_replicas;
    Timing timing;
};

/// A reading's name in series.csv.
std::string column_of(const Observables::Reading& reading);

/// Fills in the outcome, and writes the small tables. For the root alone.
void report(const AgentsCase& setup, const Measurements& measurements, const History& history, Outcome& outcome);

}  // namespace vivace::agents
