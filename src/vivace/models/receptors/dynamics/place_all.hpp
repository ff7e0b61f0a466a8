#pragma once

#include "vivace/models/receptors/dynamics/ensemble.hpp"
#include "vivace/models/receptors/system/placement.hpp"

namespace vivace::receptors {

/// Puts an ensemble's replicas at their starts, on the host's threads.
void place_all(Ensemble& ensemble, const System& system, const std::vector<Placed>& given,
               const Ensemble::Options& options, Device device);

}  // namespace vivace::receptors
