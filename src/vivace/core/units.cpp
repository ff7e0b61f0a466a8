#include "vivace/core/units.hpp"

#include <udunits2.h>

#include <array>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <memory>
#include <mutex>
#include <nlohmann/json.hpp>

#include "vivace/core/error.hpp"
#include "vivace/core/resources.hpp"
#include "vivace/core/temporary_folder.hpp"
#include "vivace/core/text.hpp"

namespace vivace {
namespace {

using Unit = std::unique_ptr<ut_unit, decltype([](ut_unit* unit) { ut_free(unit); })>;

std::mutex udunits_mutex;  // its parser and status are global

/// Those that people write, and the database lacks.
constexpr std::array<std::pair<const char*, const char*>, 7> spellings{
    {{"M", "mol/L"}, {"deg", "degree"}, {"secs", "s"}, {"mins", "min"}, {"hrs", "h"}, {"wk", "week"}, {"wks", "week"}}};

/// UDUNITS reads its database from files only, so the built-in copy passes through a temporary folder.
ut_system* load_database() {
    const TemporaryFolder folder("vivace-units");
    for (const auto& [name, content] : resources()) {
        if (name.starts_with("udunits/")) std::ofstream(folder / std::filesystem::path(name).filename()) << content;
    }
    ut_set_error_message_handler(ut_ignore);
    ut_system* system = ut_read_xml((folder / "udunits2.xml").c_str());
    if (system == nullptr) throw SystemError("cannot load the units database through {}.", folder.path().string());
    for (const auto& [symbol, meaning] : spellings) {
        ut_map_symbol_to_unit(symbol, UT_UTF8, Unit(ut_parse(system, meaning, UT_UTF8)).get());
    }
    return system;
}

Unit parse_unit(const std::string& text) {
    static const ut_system* const system = load_database();
    Unit unit(ut_parse(system, (text.starts_with('/') ? "1" + text : text).c_str(), UT_UTF8));
    if (!unit) throw InputError("\"{}\" is not a known unit", text);
    return unit;
}

/// Stricter than ut_are_convertible, which also accepts reciprocals such as seconds and hertz.
bool same_dimension(const Unit& a, const Unit& b) {
    const Unit ratio(ut_divide(a.get(), b.get()));
    return ratio && ut_is_dimensionless(ratio.get()) != 0 && ut_are_convertible(a.get(), b.get()) != 0;
}

}  // namespace

Quantity parse_quantity(std::string_view text) {
    text = trimmed(text);
    if (text.starts_with('+')) text.remove_prefix(1);
    Quantity quantity;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), quantity.value);
    if (error != std::errc{}) throw InputError("it does not start with a number");
    quantity.unit = trimmed(text.substr(static_cast<std::size_t>(end - text.data())));
    if (quantity.unit.empty()) return quantity;
    // UDUNITS would take a second number for a factor, and so read "1 500 ms" as 500 ms.
    if (!quantity.unit.starts_with("1/") && quantity.unit.find_first_of("0123456789,.+-") == 0) {
        throw InputError("write one number, with a decimal point and no separators, and then the unit");
    }
    const std::lock_guard lock(udunits_mutex);
    parse_unit(quantity.unit);
    return quantity;
}

std::optional<double> value_in(const Quantity& quantity, const std::string& unit) {
    if (quantity.unit == unit) return quantity.value;
    const std::lock_guard lock(udunits_mutex);
    const Unit from = parse_unit(quantity.unit);
    const Unit to = parse_unit(unit);
    if (!same_dimension(from, to)) return std::nullopt;
    cv_converter* converter = ut_get_converter(from.get(), to.get());
    const double value = cv_convert_double(converter, quantity.value);
    cv_free(converter);
    // Shedding the factor's rounding error makes "20 us" and 0.02 the same case.
    return parse_number<double>(fmt::format("{:.14g}", value));
}

double time_in(const std::string& text, const std::string& unit) {
    std::optional<double> value;
    try {
        const Quantity time = parse_quantity(text);
        value = time.unit.empty() ? time.value : value_in(time, unit);
    } catch (const InputError&) {
        value.reset();
    }
    if (!value || !(*value >= 0)) throw InputError("\"{}\" is not a time such as 30s, 90min or 2h.", text);
    return *value;
}

std::string dimension_of(const std::string& unit) {
    constexpr std::array<std::pair<const char*, const char*>, 15> words{{{"1", "a plain number"},
                                                                         {"m", "a length"},
                                                                         {"m^2", "an area"},
                                                                         {"m^3", "a volume"},
                                                                         {"s", "a time"},
                                                                         {"1/s", "a rate"},
                                                                         {"m/s", "a speed"},
                                                                         {"m^2/s", "an area per time"},
                                                                         {"mol/L", "a concentration"},
                                                                         {"V", "a voltage"},
                                                                         {"A", "a current"},
                                                                         {"A/F", "a current per capacitance"},
                                                                         {"A/m^3", "a current per volume"},
                                                                         {"S/m", "a conductivity"},
                                                                         {"Pa", "a pressure"}}};
    const std::lock_guard lock(udunits_mutex);
    const Unit parsed = parse_unit(unit);
    for (const auto& [example, word] : words) {
        if (same_dimension(parsed, parse_unit(example))) return word;
    }
    return "a quantity in " + unit;
}

std::optional<Scale> scale_of(const Json& values) try {
    if (!values.is_array()) return {};
    Scale scale;
    bool has_bare = false;
    for (const Json& value : values) {
        if (!value.is_number() && !value.is_string()) return {};
        const Quantity given = value.is_number() ? Quantity{value, ""} : parse_quantity(value.get<std::string>());
        if (scale.unit.empty()) scale.unit = given.unit;
        has_bare = has_bare || (given.unit.empty() && given.value != 0);  // 0 is 0 in any unit
        const std::optional<double> number = given.unit.empty() ? given.value : value_in(given, scale.unit);
        if (!number || !std::isfinite(*number) || (has_bare && !scale.unit.empty())) return {};
        scale.values.push_back(*number);
    }
    return scale;
} catch (const InputError&) {
    return {};
}

}  // namespace vivace
