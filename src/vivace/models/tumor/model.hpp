#pragma once

#include "vivace/engine/model.hpp"

namespace vivace::tumor {

Model model();

}  // namespace vivace::tumor
