#include "vivace/io/heading.hpp"

#include <regex>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/core/units.hpp"

namespace vivace {
namespace {

/// Nothing if `from` is not a unit, or measures something else.
std::optional<double> factor_between(const std::string& from, const std::string& to) {
    try {
        return value_in({1, from}, to);
    } catch (const InputError&) {
        return {};
    }
}

}  // namespace

Heading split_heading(const std::string& heading) {
    static const std::regex pattern(R"((.*?)\s*[(\[]((?:1/|[^\d\])])[^\])]*)[)\]])");
    std::smatch match;
    if (heading.size() < 200 && std::regex_match(heading, match, pattern)) return {match[1], match[2]};
    return {heading, ""};
}

std::optional<QuantityColumn> find_quantity(const TextTable& table, std::string_view name, const std::string& unit) {
    const std::string prefix = lowercase(name) + "_";
    std::optional<QuantityColumn> found;
    for (std::size_t i = 0; i < table.names().size(); ++i) {
        Heading heading = split_heading(table.names()[i]);
        if (heading.unit.empty() && lowercase(heading.name).starts_with(prefix)) {
            const std::string suffix = heading.name.substr(prefix.size());
            if (!suffix.empty() && factor_between(suffix, unit)) heading = {std::string(name), suffix};
        }
        if (!equal_ignoring_case(heading.name, name)) continue;
        if (found) {
            throw InputError(R"({}: the columns "{}" and "{}" both give {}. Keep one of them.)", table.where(0),
                             table.names()[found->index], table.names()[i], name);
        }
        found = {i, heading.unit};
    }
    return found;
}

double conversion_factor(const TextTable& table, const QuantityColumn& column, const std::string& unit) {
    if (column.unit.empty()) return 1;
    if (const std::optional<double> factor = factor_between(column.unit, unit)) return *factor;
    throw InputError(R"({}: the unit in the heading "{}" cannot be converted to {}.)", table.where(0),
                     table.names()[column.index], unit);
}

}  // namespace vivace
