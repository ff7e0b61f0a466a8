#include "vivace/models/agents/output/units.hpp"

#include "vivace/models/agents/setup/behavior_units.hpp"

namespace vivace::agents {
namespace {

/// A pattern that matches a user's name and no other.
std::string literal_pattern(const std::string& name) {
    std::string pattern;
    for (const char letter : name) {
        const bool is_special = letter == '*' || letter == '?' || letter == '[';
        pattern += is_special ? std::string{'[', letter, ']'} : std::string{letter};
    }
    return pattern;
}

}  // namespace

ResultUnits result_units(const CompiledModel& model, const Columns& columns) {
    ResultUnits units;
    const auto add = [&](const std::string& unit, std::vector<std::string> names) {
        units.rules.push_back({unit, std::move(names)});
    };
    // An observable's standard deviation has its unit.
    const auto add_observables = [&](const std::string& unit, const std::string& prefix,
                                     const std::vector<std::string>& names) {
        for (const std::string& name : names) {
            const std::string path = prefix + name;
            add(unit, {path, "sd." + path});
        }
    };

    // A user's name is always followed by one of ours, or stands in a table of its own, so none can pass for another.
    for (const CompiledSubstance& substance : model.substances) {
        const std::string path = "substances." + literal_pattern(substance.name);
        add_observables(substance.keys.unit, path + ".", {"min", "mean", "max"});
        add_observables(amount_unit(substance.keys.unit), path + ".", {"total"});
        add(substance.keys.unit, {"profile:" + path});
    }
    add_observables(
        ResultUnits::count, "",
        {"cells", "live", "live_sd", "apoptotic", "necrotic", "births", "deaths", "removed", "eaten", "absorbed"});
    add_observables(ResultUnits::count, "types*.", {"live", "live_sd", "dead", "phase_?"});
    for (const char* prefix : {"", "types*."})
        add_observables("um", prefix, {"radius_of_gyration", "outer_radius", "arrested_radius", "necrotic_radius"});
    add_observables("um^3", "", {"volume"});
    add_observables("1", "", {"mean_pressure"});

    add("", {"seed", "replicas:replica", "timing:part", "final_cells:type", "final_cells:id", "final_cells:phase"});
    add("s", {"timing:seconds"});
    add("um", {"profile:radius", "final_cells:[xyz]", "final_cells:radius"});
    add(ResultUnits::count, {"profile:arrested_or_dead", "profile:dead"});
    add("1", {"final_cells:pressure"});
    for (const Column& column : columns.declared()) {
        if (column.table_unit) add(*column.table_unit, {"final_cells:" + literal_pattern(column.name)});
    }
    return units;
}

}  // namespace vivace::agents
