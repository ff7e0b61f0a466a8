#pragma once

#include <optional>
#include <string>
#include <vector>

namespace vivace {

/// The units of what a task reports. A name is a column of the series, the dotted path of a result less any [index],
/// or "TABLE:COLUMN", as in "probes:time"; a table's column may also go by its own name.
struct ResultUnits {
    /// The unit of a number of things, which no other converts to. That of a share or a ratio is "1".
    static constexpr const char* count = "count";

    struct Rule {
        std::string unit;                ///< empty where it is not fixed, such as a fluorescence's
        std::vector<std::string> names;  ///< in which * stands for anything
    };
    std::vector<Rule> rules;  ///< the first that fits holds

    /// Nothing if no rule fits.
    std::optional<std::string> of(std::string_view name) const;
};

}  // namespace vivace
