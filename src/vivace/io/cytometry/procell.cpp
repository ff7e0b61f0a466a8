#include "vivace/io/cytometry/procell.hpp"

#include <cmath>

#include "vivace/core/error.hpp"
#include "vivace/core/limits.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/cytometry/pickle.hpp"
#include "vivace/io/files.hpp"

namespace vivace {
namespace {

using Value = Pickle::Value;

const Value& item(const Value& value, std::size_t index) {
    static const Value none;
    return index < value.items.size() ? *value.items[index] : none;
}

/// Old projects hold Qt's strings: calls whose third argument holds the text.
const std::string& text_of(const Value& value) {
    return value.kind == Value::Kind::object ? item(item(item(value, 1), 2), 0).text : value.text;
}

std::optional<double> number_of(const Value& value) {
    const auto number = value.kind == Value::Kind::number ? value.number : parse_number<double>(text_of(value));
    if (number && !std::isfinite(*number)) throw InputError("has {} where a number belongs.", *number);
    return number;
}

ProCellProject::Population population_of(const Value& row) {
    const auto bounded = [&](std::size_t at, std::size_t bounds) -> std::optional<ProCellProject::Number> {
        const auto value = number_of(item(row, at));
        if (!value) return std::nullopt;
        return {{*value, number_of(item(row, bounds)).value_or(0), number_of(item(row, bounds + 1)).value_or(0)}};
    };
    if (text_of(item(row, 0)).size() > limits::name_bytes)
        throw InputError("has a population whose name is longer than {} letters.", limits::name_bytes);
    const auto share = number_of(item(row, 1));
    const bool quiescent = text_of(item(row, 2)) == "-";
    if (!share || !(quiescent || (bounded(2, 4) && bounded(3, 6))))
        throw InputError("has a population \"{}\" whose numbers cannot be read.", excerpt(text_of(item(row, 0))));
    return {text_of(item(row, 0)), *share, bounded(2, 4), quiescent ? std::nullopt : bounded(3, 6)};
}

ProCellProject project_of(const Value& attributes, const std::filesystem::path& folder) {
    const auto get = [&](std::string_view key) -> const Value& {
        std::size_t i = 0;
        while (i < attributes.items.size() && item(attributes, i).text != key) i += 2;
        return item(attributes, i + 1);
    };
    const auto number = [&](std::string_view key, double fallback) { return number_of(get(key)).value_or(fallback); };
    const auto file = [&](std::string_view key) {
        const std::filesystem::path saved = text_of(get(key));
        const std::filesystem::path beside = folder / saved.string().substr(saved.string().find_last_of("/\\") + 1);
        std::error_code unreadable;
        return saved.empty() || (!exists(beside, unreadable) && exists(saved, unreadable)) ? saved : beside;
    };
    ProCellProject project{file("initial_file"),
                           file("target_file"),
                           file("validation_file"),
                           number("simulation_time", 0),
                           number("simulation_validation_time", 0),
                           number("fluorescence_threshold", 0),
                           number("bins", 100),
                           number("lowest_bin", 0),
                           number("highest_bin", 0),
                           number("swarm_size", 50),
                           number("iterations", 100),
                           number("asynchronous", 1) != 0,
                           {}};
    if (get("populations").items.size() > limits::imported_kinds)
        throw InputError("has more than {} populations.", limits::imported_kinds);
    for (const Value* row : get("populations").items) project.populations.push_back(population_of(*row));
    if (project.populations.empty()) throw InputError("is not a ProCell project, or has no populations.");
    return project;
}

}  // namespace

ProCellProject read_procell_project(const std::filesystem::path& file) {
    const std::string bytes = read_small_file(file, limits::project_bytes, "a ProCell project");
    try {
        return project_of(item(Pickle(bytes).root(), 2), file.parent_path());
    } catch (const InputError& error) {
        throw InputError("{} {}", file.string(), error.what());
    }
}

}  // namespace vivace
