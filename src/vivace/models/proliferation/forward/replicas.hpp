#pragma once

#include "vivace/engine/run/task.hpp"
#include "vivace/models/proliferation/forward/inputs.hpp"

namespace vivace::proliferation {

/// That a batch of replicas may take for its counters, on its device.
inline constexpr double most_counter_bytes = 256e6;

/// Every lineage, in as many replicas as asked. The inputs must outlive it. Collective.
std::unique_ptr<Task> make_replicas(const ForwardInputs& inputs, const ReplicaWork& work, std::uint64_t seed,
                                    Accuracy accuracy, const Context& context);

}  // namespace vivace::proliferation
