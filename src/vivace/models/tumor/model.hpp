#pragma once

#include "vivace/engine/case/model.hpp"

namespace vivace::tumor {

Model model();

}  // namespace vivace::tumor
