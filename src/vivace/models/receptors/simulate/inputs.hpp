#pragma once

#include "vivace/models/receptors/simulate/parameters.hpp"

namespace vivace::receptors {

/// What has been read and worked out for a run before it starts.
struct SimulateInputs {
    System system;
    Method method;
    std::shared_ptr<const StartTable> start_table;  ///< empty, but not null, if the case has none
};

/// It fills in the parameters' defaults. Throws InputError. Collective.
SimulateInputs prepare_inputs(SimulateParameters& parameters, Accuracy accuracy, std::uint64_t seed,
                              const Context& context, Problems& problems);

}  // namespace vivace::receptors
