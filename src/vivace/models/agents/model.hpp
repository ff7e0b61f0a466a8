#pragma once

#include "vivace/engine/model.hpp"

namespace vivace::agents {

Model model();

}  // namespace vivace::agents
