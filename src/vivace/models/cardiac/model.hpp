#pragma once

#include "vivace/engine/model.hpp"

namespace vivace::cardiac {

Model model();

}  // namespace vivace::cardiac
