#pragma once

#include "vivace/engine/case.hpp"

namespace vivace::receptors {

std::unique_ptr<Case> make_analysis();

Json benchmark_cpu(const Context& context);
Json benchmark_replicas(const Context& context);
Json benchmark_cell(const Context& context);
Json benchmark_dense(const Context& context);

}  // namespace vivace::receptors
