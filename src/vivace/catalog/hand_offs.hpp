#pragma once

// A case's [from] table names other models' results. They become ordinary keys before the model reads its case, so
// no model knows of another. A key that the case gives itself is left as it is.

#include "vivace/engine/case/model.hpp"

namespace vivace {

/// The model, with the keys of its [from] table if it has one.
Model with_hand_offs(Model model);

}  // namespace vivace
