#pragma once

#include "vivace/models/agents/output/results.hpp"

namespace vivace::agents {

/// Gives the outcome the report's figures, after add_results(). For the root alone.
void add_figures(const CompiledModel& model, const Measurements& measurements, const History& history,
                 Outcome& outcome);

}  // namespace vivace::agents
