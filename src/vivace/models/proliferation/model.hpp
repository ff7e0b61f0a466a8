#pragma once

#include "vivace/engine/case/model.hpp"

namespace vivace::proliferation {

Model model();

}  // namespace vivace::proliferation
