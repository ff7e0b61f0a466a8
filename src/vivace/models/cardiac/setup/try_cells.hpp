#pragma once

#include "vivace/models/cardiac/setup/substrate_keys.hpp"
#include "vivace/models/cardiac/setup/trial_beats.hpp"

namespace vivace::cardiac {

/// Loads the parameter maps, and makes sure that the cells can run on the device at this time step. Unless the case
/// gives them, it fits the lazy steps to the cells, and the level of repolarization in the table `levels`. Throws
/// InputError.
TrialBeats try_cells(SubstrateKeys& keys, double dt, Thresholds& thresholds, std::string_view levels,
                     const Context& context, Problems& problems);

}  // namespace vivace::cardiac
