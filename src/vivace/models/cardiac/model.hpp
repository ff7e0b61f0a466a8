#pragma once

#include "vivace/engine/case/model.hpp"

namespace vivace::cardiac {

Model model();

}  // namespace vivace::cardiac
