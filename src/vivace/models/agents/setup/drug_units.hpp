#pragma once

// A [[drug]] is in days and uM in every model, while this one counts minutes and lets a substance state its unit.

#include "vivace/models/agents/setup/parameters.hpp"

namespace vivace::agents {

/// Whether this is a results folder's own case.toml, from before the key drug_time_unit. Its drugs' times are bare
/// days.
bool is_stored_without_time_unit(const Document& document);

/// Refuses a dose's or a table's time that has no unit, since it would be taken for days among minutes. A bare
/// half-life gets a warning. A case's drug_time_unit lifts both for the values that stand with it, and this fills it
/// in, since a resolved case has bare numbers.
void require_time_units(Parameters& parameters, bool is_stored, Problems& problems, Log& log);

/// What 1 uM of its drug is in the unit of the substance at `path`.
double level_per_micromolar(SubstanceKeys& keys, const std::string& path, bool is_stored, Problems& problems, Log& log);

/// Makes the resolved case of an earlier release state the units that its drugs had.
void state_drug_units(Json& stored);

}  // namespace vivace::agents
