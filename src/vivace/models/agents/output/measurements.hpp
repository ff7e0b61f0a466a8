#pragma once

#include "vivace/comm/communicator.hpp"
#include "vivace/models/agents/output/observables.hpp"
#include "vivace/models/agents/tissue/timing.hpp"

namespace vivace::agents {

/// The observables of all replicas at one time.
struct Measurements {
    double time = 0;
    Observables first;                             ///< of this rank's first replica; empty if it has none
    std::vector<std::vector<double>> of_replicas;  ///< by replica, then reading
    std::vector<Observables::Reading> mean;
    std::vector<double> sd;  ///< NaN for a single replica
    Timing timing;
};

/// From the observables of this rank's tissues. Replicas are dealt out to the ranks in turn. Collective.
Measurements combine_replicas(std::vector<Observables> own, int replicas, const Communicator& ranks);

/// A reading's name in series.csv.
std::string column_of(const Observables::Reading& reading);

}  // namespace vivace::agents
