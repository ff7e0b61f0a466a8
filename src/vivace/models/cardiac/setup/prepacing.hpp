#pragma once

#include "vivace/models/cardiac/monodomain/problem.hpp"
#include "vivace/models/cardiac/setup/substrate_keys.hpp"

namespace vivace::cardiac {

/// Paces one cell of each class, and makes its final state the class's initial one. Returns how often each was excited.
std::vector<std::int32_t> prepace(MonodomainProblem& tissue, const Prepacing& pacing, const Context& context);

/// A published state is at rest only in its own potassium, and in much more it fires by itself. So a built-in cell with
/// another K_o starts as it is after some seconds in that, unless the case gives its state.
void settle_to_potassium(MonodomainProblem& tissue, const Context& context);

}  // namespace vivace::cardiac
