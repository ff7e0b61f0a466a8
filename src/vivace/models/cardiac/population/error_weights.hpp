#pragma once

#include <memory>

#include "vivace/models/cardiac/ionic/ionic_model.hpp"

namespace vivace::cardiac {

/// What the adaptive step's error in each state counts as, in mV, with the voltage first. It is 0 for what follows the
/// voltage alone, 10 for other Markov chains, and otherwise 10 over the state's largest value in a beat of the cell as
/// it is published. So it is the same for all cells of a model, and is found once.
std::vector<double> error_weights(const std::shared_ptr<const IonicModel>& model);

}  // namespace vivace::cardiac
