#pragma once

// The units of behaviors and signals. Some are a substance's own, so the vocabulary alone cannot tell.

#include "vivace/models/agents/setup/compiled_model.hpp"

namespace vivace::agents {

/// Converts a value of a behavior to that behavior's unit, checks it, and leaves it bare in the case. Throws
/// InputError.
double behavior_value(const CompiledModel& model, int which, Quantity& given);

/// The same for a level of the signal with this name.
double signal_value(const CompiledModel& model, const Signal& signal, const std::string& name, Quantity& given);

/// A behavior's unit in results: "1" for a plain number, and empty where it is not fixed.
std::string reported_unit(const CompiledModel& model, int which);

/// The unit of an amount of a substance whose levels are in `unit`; empty if that is.
std::string amount_unit(const std::string& unit);

}  // namespace vivace::agents
