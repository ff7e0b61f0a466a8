#pragma once

#include "vivace/models/agents/setup/compiled_model.hpp"

namespace vivace::agents {

class BehaviorRanges;

FastestRates fastest_rates(const CompiledModel& model, const BehaviorRanges& ranges);

/// The time keys, with the steps that they leave out derived from the model's types and fastest rates.
TimeKeys with_derived_steps(TimeKeys time, const CompiledModel& model);

}  // namespace vivace::agents
