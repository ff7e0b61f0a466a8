#pragma once

#include "vivace/engine/case.hpp"

namespace vivace::proliferation {

std::unique_ptr<Case> make_prediction();
std::unique_ptr<Case> make_simulation();
std::unique_ptr<Case> make_peaks();

Json benchmark_fit(const Context& context);
Json benchmark_simulation(const Context& context);

}  // namespace vivace::proliferation
