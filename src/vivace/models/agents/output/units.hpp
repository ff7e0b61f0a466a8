#pragma once

#include "vivace/engine/output/result_units.hpp"
#include "vivace/models/agents/setup/compiled_model.hpp"

namespace vivace::agents {

/// Of every number in the results, the series and the tables.
ResultUnits result_units(const CompiledModel& model, const Columns& columns);

}  // namespace vivace::agents
