#pragma once

// The name and the unit in a table's heading, for every reader of measured quantities.

#include <optional>
#include <string>

#include "vivace/io/text/table.hpp"

namespace vivace {

struct Heading {
    std::string name;
    std::string unit;  ///< empty if the heading states none
};

/// "Time (h)" and "Time [h]" are the name "Time" and the unit "h".
Heading split_heading(const std::string& heading);

/// A column that holds a quantity, and the unit that its heading states.
struct QuantityColumn {
    std::size_t index = 0;
    std::string unit;
};

/// The column headed "x", "x (mm)", "x [mm]", "x_mm", "x/mm" or "x in mm" for the name "x", in any letter case. A unit
/// without brackets counts only if it measures the same as `unit`, so "x_sd" is another column. Throws InputError if
/// there are several.
std::optional<QuantityColumn> find_quantity(const TextTable& table, std::string_view name, const std::string& unit);

/// What turns the column's numbers into `unit`: 1 if it states none. Throws InputError if it measures something else.
double conversion_factor(const TextTable& table, const QuantityColumn& column, const std::string& unit);

}  // namespace vivace
