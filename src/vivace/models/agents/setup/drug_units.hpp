#pragma once

// A [[drug]] is in days and uM in every model, while this one counts minutes and lets a substance state its unit.

#include "vivace/engine/case/drug.hpp"
#include "vivace/models/agents/setup/keys.hpp"

namespace vivace::agents {

/// Refuses a dose's or a table's time that has no unit, since it would be taken for days among minutes. A bare
/// half-life gets a warning.
void require_time_units(const std::vector<Drug>& drugs, Problems& problems, Log& log);

/// What 1 uM of its drug is in the unit of the substance at `path`.
double level_per_micromolar(const SubstanceKeys& keys, const std::string& path, Problems& problems, Log& log);

/// Makes the table of a stored substance say that 1 uM is a level of 1, where its unit would say otherwise.
void keep_unconverted(Json& substance);

}  // namespace vivace::agents
