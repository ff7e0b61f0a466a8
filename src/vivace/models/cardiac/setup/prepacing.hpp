#pragma once

#include "vivace/models/cardiac/monodomain/problem.hpp"
#include "vivace/models/cardiac/setup/substrate_keys.hpp"

namespace vivace::cardiac {

/// Paces one cell of each class, and makes its final state the class's initial one. Returns how often each was excited.
std::vector<std::int32_t> prepace(MonodomainProblem& tissue, const Prepacing& pacing, const Context& context);

}  // namespace vivace::cardiac
