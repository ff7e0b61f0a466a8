#pragma once

#include "vivace/models/agents/setup/compiled_model.hpp"

namespace vivace::agents {

/// Resolves a case's names, reads its files, and fills in the defaults that follow from them. Throws InputError.
/// Collective.
CompiledModel compile(Parameters& parameters, std::int64_t seed, const Context& context, Problems& problems);

}  // namespace vivace::agents
