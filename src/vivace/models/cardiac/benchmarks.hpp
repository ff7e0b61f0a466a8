#pragma once

#include "vivace/engine/model.hpp"

namespace vivace::cardiac {

std::vector<Model::Benchmark> benchmarks();

}  // namespace vivace::cardiac
