#pragma once

#include "vivace/models/agents/tissue/tissue.hpp"

namespace vivace::agents {

/// The one message that every step needs. Its counters tell whether the lists still hold. They mostly do, so the
/// ghosts' new positions travel along.
struct ExchangeStage final : Stage {
    void run(Tissue& tissue) override { tissue.collect_counters(!tissue.needs_refresh()); }
};

}  // namespace vivace::agents
