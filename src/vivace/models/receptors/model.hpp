#pragma once

#include "vivace/engine/model.hpp"

namespace vivace::receptors {

Model model();

}  // namespace vivace::receptors
