#pragma once

#include <optional>
#include <string>

#include "vivace/core/json.hpp"

namespace vivace {

/// The unit of a number of things, which no other converts to.
inline constexpr const char* counting_unit = "count";

/// The unit in which a resolved case gives a column of series.csv or one of its results, if it has a fixed one.
std::optional<std::string> unit_of_quantity(const Json& resolved, const std::string& quantity);

}  // namespace vivace
