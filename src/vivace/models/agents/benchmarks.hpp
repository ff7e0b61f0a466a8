#pragma once

#include "vivace/engine/model.hpp"

namespace vivace::agents {

std::vector<Model::Benchmark> benchmarks();

}  // namespace vivace::agents
