#pragma once

#include "vivace/engine/case/model.hpp"

namespace vivace::receptors {

Model model();

}  // namespace vivace::receptors
