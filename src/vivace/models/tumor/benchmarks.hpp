#pragma once

#include "vivace/engine/model.hpp"

namespace vivace::tumor {

std::vector<Model::Benchmark> benchmarks();

}  // namespace vivace::tumor
