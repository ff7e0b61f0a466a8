#pragma once

#include "vivace/engine/run/simulation.hpp"
#include "vivace/models/agents/tissue/stage.hpp"

namespace vivace::agents {

/// A lone tissue is spread over the ranks. Replicas are dealt out to them whole, and on a CPU to the threads too.
std::unique_ptr<Simulation> make_simulation(const CompiledModel& model, StageList stages, const Context& context);

}  // namespace vivace::agents
