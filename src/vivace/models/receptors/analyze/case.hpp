#pragma once

#include "vivace/engine/case/case.hpp"

namespace vivace::receptors {

std::unique_ptr<Case> make_analysis();

}  // namespace vivace::receptors
