#pragma once

#include "vivace/engine/case/model.hpp"

namespace vivace::agents {

Model model();

}  // namespace vivace::agents
