#include "vivace/core/read_quantity.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"

namespace vivace {
namespace {

Quantity in_declared_unit(const std::string& text, const Key& key) {
    Quantity given;
    try {
        given = parse_quantity(text);
    } catch (const InputError& error) {
        throw InputError("cannot be read: {}.", error.what());
    }
    if (given.unit.empty()) return {given.value, key.units.empty() ? "" : key.units[0]};
    if (key.units.empty()) {
        if (const auto plain = value_in(given, "1")) return {*plain, ""};
        throw InputError("is {}; expected a plain number.", dimension_of(given.unit));
    }
    std::vector<std::string> expected;
    for (const std::string& unit : key.units) {
        if (const auto value = value_in(given, unit)) return {*value, unit};
        expected.push_back(fmt::format("{} such as \"{} {}\"", dimension_of(unit), given.value, unit));
    }
    throw InputError("is {}; expected {}.", dimension_of(given.unit), listed(expected));
}

}  // namespace

void check_bounds(double value, const Key& key) {
    if (!std::isfinite(value)) throw InputError("must be finite.");
    const std::string unit = key.units.empty() ? "" : " " + key.units[0];
    if (key.lower && (key.lower->included ? value < key.lower->value : value <= key.lower->value)) {
        throw InputError("must be {} {}{}.", key.lower->included ? "at least" : "above", key.lower->value, unit);
    }
    if (key.upper && (key.upper->included ? value > key.upper->value : value >= key.upper->value)) {
        throw InputError("must be {} {}{}.", key.upper->included ? "at most" : "below", key.upper->value, unit);
    }
}

Quantity to_quantity(const Json& value, const Key& key) {
    if (!value.is_number() && !value.is_string()) throw InputError("must be a number.");
    Quantity quantity = value.is_string() ? in_declared_unit(value.get<std::string>(), key)
                                          : Quantity{value.get<double>(), key.units.empty() ? "" : key.units[0]};
    check_bounds(quantity.value, key);
    return quantity;
}

}  // namespace vivace
