#pragma once

#include "vivace/engine/case/case.hpp"

namespace vivace::proliferation {

std::unique_ptr<Case> make_prediction();
std::unique_ptr<Case> make_simulation();
std::unique_ptr<Case> make_peaks();

}  // namespace vivace::proliferation
