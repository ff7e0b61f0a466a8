#pragma once

#include "vivace/engine/model.hpp"

namespace vivace {

/// Every model's benchmarks, and `scaling`, which spans three of them.
std::vector<Model::Benchmark> all_benchmarks();

}  // namespace vivace
