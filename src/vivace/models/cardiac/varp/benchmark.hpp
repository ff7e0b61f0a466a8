#pragma once

#include "vivace/core/json.hpp"
#include "vivace/engine/context.hpp"

namespace vivace::cardiac {

Json varp_benchmark(const Context& context);

}  // namespace vivace::cardiac
