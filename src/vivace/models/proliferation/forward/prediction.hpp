#pragma once

#include "vivace/engine/run/task.hpp"
#include "vivace/models/proliferation/forward/inputs.hpp"

namespace vivace::proliferation {

/// The exact expected histogram of each sample. The inputs must outlive it.
std::unique_ptr<Task> make_prediction(const ForwardInputs& inputs, Log& log);

}  // namespace vivace::proliferation
