#pragma once

#include "vivace/engine/output/result_units.hpp"
#include "vivace/models/cardiac/ionic/ionic_model.hpp"

namespace vivace::cardiac {

/// Of every task, with cells of this model.
ResultUnits result_units(const IonicModel& model);

}  // namespace vivace::cardiac
