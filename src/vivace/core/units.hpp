#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vivace/core/json.hpp"

namespace vivace {

/// A number and its unit, such as 20 and "us".
struct Quantity {
    double value = 0;
    std::string unit;
};

/// Splits "20 us". The unit is empty after a bare number. Throws InputError for a bad number or an unknown unit.
Quantity parse_quantity(std::string_view text);

/// The value in another unit, or nothing if that unit measures something else.
std::optional<double> value_in(const Quantity& quantity, const std::string& unit);

/// A time from 0 on, such as "2h", in `unit`; a bare number is in that unit already. Throws InputError.
double time_in(const std::string& text, const std::string& unit);

/// What a unit measures, for messages: "a length".
std::string dimension_of(const std::string& unit);

/// Values as numbers in one unit.
struct Scale {
    std::vector<double> values;
    std::string unit;
};

/// Nothing unless all are numbers, or all quantities of one kind.
std::optional<Scale> scale_of(const Json& values);

}  // namespace vivace
