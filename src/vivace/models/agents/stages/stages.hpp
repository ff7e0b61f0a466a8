#pragma once

#include "vivace/models/agents/tissue/stage.hpp"

namespace vivace::agents {

/// The stages of a step, in their order.
StageList all_stages();

}  // namespace vivace::agents
