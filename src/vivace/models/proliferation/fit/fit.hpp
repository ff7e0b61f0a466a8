#pragma once

#include "vivace/engine/run/task.hpp"
#include "vivace/models/proliferation/fit/inputs.hpp"

namespace vivace::proliferation {

/// A fit in two stages: swarms for every candidate; then profiles, resampled fits and replicate pairs. The inputs must
/// outlive it. Collective.
std::unique_ptr<Task> make_fit(const FitInputs& inputs, std::uint64_t seed, Accuracy accuracy, const Context& context);

}  // namespace vivace::proliferation
