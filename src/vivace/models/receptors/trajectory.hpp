#pragma once

#include "vivace/models/receptors/membranes.hpp"

namespace vivace::receptors {

/// The engine's time loop, with a trajectory of the first replica. Each frame is a file of its own in frames/, so
/// that a kill costs none of them, and the trajectory is made from those whenever the run stops.
std::unique_ptr<Job> filmed_loop(std::unique_ptr<Membranes> membranes, const MembraneCase& parameters,
                                 const Communicator& ranks);

/// Writes a results file through a stream.
void publish_text(ResultsFolder& folder, const std::string& name, const std::function<void(std::ostream&)>& write);

}  // namespace vivace::receptors
