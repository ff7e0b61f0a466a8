#pragma once

#include "vivace/models/agents/setup/compiled_model.hpp"

namespace vivace::agents {

/// Notes what keeps a run from going on under `after`, where it was under `before`. `original` is the case that it
/// began with, which alone knows whether its steps were stated or derived.
void check_change(const CompiledModel& original, const CompiledModel& before, const CompiledModel& after,
                  Problems& problems);

}  // namespace vivace::agents
