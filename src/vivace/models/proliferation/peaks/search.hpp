#pragma once

#include "vivace/engine/run/task.hpp"
#include "vivace/models/proliferation/peaks/plate.hpp"

namespace vivace::proliferation {

/// In two stages: local searches for every well; then the intervals of its indices. The parameters and the plate must
/// outlive it.
std::unique_ptr<Task> make_peak_search(const PeaksParameters& parameters, const Plate& plate, std::uint64_t seed,
                                       const Context& context);

}  // namespace vivace::proliferation
