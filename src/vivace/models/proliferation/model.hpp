#pragma once

#include "vivace/engine/model.hpp"

namespace vivace::proliferation {

Model model();

}  // namespace vivace::proliferation
