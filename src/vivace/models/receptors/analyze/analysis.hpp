#pragma once

#include "vivace/engine/run/task.hpp"
#include "vivace/models/receptors/analyze/inputs.hpp"

namespace vivace::receptors {

/// The spatial statistics of a measured table. The parameters and the inputs must outlive it.
std::unique_ptr<Task> make_analysis(const AnalyzeParameters& parameters, const AnalyzeInputs& inputs);

}  // namespace vivace::receptors
