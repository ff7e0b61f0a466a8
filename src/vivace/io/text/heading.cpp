#include "vivace/io/text/heading.hpp"

#include <regex>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/core/units.hpp"

namespace vivace {
namespace {

/// Nothing if `from` is not a unit, or measures something else.
std::optional<double> factor_between(const std::string& from, const std::string& to) {
    for (const std::string& spelling : {from, lowercase(from)}) {  // a header may be in capitals throughout
        try {
            if (const std::optional<double> factor = value_in({1, spelling}, to)) return factor;
        } catch (const InputError&) {
            continue;
        }
    }
    return {};
}

/// The "mm" of "x_mm", "x mm", "x/mm" and "x in mm", or nothing.
std::string after_name(const std::string& heading, std::string_view name) {
    for (const char* joint : {" in ", " / ", "_", "/", " "}) {
        const std::string prefix = lowercase(name) + joint;
        if (lowercase(heading).starts_with(prefix)) return heading.substr(prefix.size());
    }
    return "";
}

}  // namespace

Heading split_heading(const std::string& heading) {
    static const std::regex pattern(R"((.*?)\s*[(\[]((?:1/|[^\d\])])[^\])]*)[)\]])");
    std::smatch match;
    if (heading.size() < 200 && std::regex_match(heading, match, pattern)) return {match[1], match[2]};
    return {heading, ""};
}

std::optional<QuantityColumn> find_quantity(const TextTable& table, std::string_view name, const std::string& unit) {
    std::optional<QuantityColumn> found;
    for (std::size_t i = 0; i < table.names().size(); ++i) {
        Heading heading = split_heading(table.names()[i]);
        const std::string suffix = heading.unit.empty() ? after_name(heading.name, name) : "";
        if (!suffix.empty() && factor_between(suffix, unit)) heading = {.name = std::string(name), .unit = suffix};
        if (!equal_ignoring_case(heading.name, name)) continue;
        if (found) {
            throw InputError(R"({}: the columns "{}" and "{}" both give {}. Keep one of them.)", table.where_header(),
                             table.names()[found->index], table.names()[i], name);
        }
        found = {i, heading.unit};
    }
    return found;
}

double conversion_factor(const TextTable& table, const QuantityColumn& column, const std::string& unit) {
    if (column.unit.empty()) return 1;
    if (const std::optional<double> factor = factor_between(column.unit, unit)) return *factor;
    throw InputError(R"({}: the unit in the heading "{}" cannot be converted to {}.)", table.where_header(),
                     table.names()[column.index], unit);
}

}  // namespace vivace
