#include "vivace/models/agents/output/results.hpp"

#include <fmt/format.h>

#include "vivace/engine/output/outcome.hpp"

namespace vivace::agents {
namespace {

void add_numbers(const CompiledModel& model, const Measurements& measurements, Outcome& outcome) {
    const auto put = [](Json* place, const std::vector<std::string>& path, const Json& value) {
        for (const std::string& key : path) place = &(*place)[key];
        *place = value;
    };
    Json sd;
    Series replicas{{"replica"}, measurements.of_replicas};
    for (std::size_t i = 0; i < measurements.mean.size(); ++i) {
        const Observables::Reading& reading = measurements.mean[i];
        const bool is_whole = reading.is_count && reading.value == std::round(reading.value);
        put(&outcome.results, reading.path, is_whole ? Json(std::llround(reading.value)) : Json(reading.value));
        put(&sd, reading.path, measurements.sd[i]);
        replicas.columns.push_back(column_of(reading));
    }
    outcome.results["seed"] = model.seed;
    if (model.parameters->replicas == 1) return;
    outcome.results["sd"] = sd;
    double number = 0;
    for (std::vector<double>& row : replicas.rows) row.insert(row.begin(), number++);
    outcome.tables["replicas.csv"] = std::move(replicas);
}

void add_answer(const CompiledModel& model, const std::string& now, const History& history, Outcome& outcome) {
    const auto result = [&](const char* name) { return outcome.results[name].get<double>(); };
    const auto result_of = [&](const std::string& type, const char* name) {
        return outcome.results["types"][type][name].get<double>();
    };
    const auto count = [&](const char* name) { return fmt::format("{:.0f}", result(name)); };
    outcome.answer = fmt::format(
        "After {} there are {} live cells{}, from {:.0f} at the start, and {:.0f} dead ones.", now, count("live"),
        model.parameters->replicas > 1 ? fmt::format(" (mean of {} replicas, SD {:.0f})", model.parameters->replicas,
                                                     outcome.results["sd"]["live"].get<double>())
                                       : "",
        history.series.column("live").front(), result("cells") - result("live"));
    const std::string cored = std::ranges::max(
        model.vocabulary.types(), {}, [&](const std::string& type) { return result_of(type, "necrotic_radius"); });
    if (result_of(cored, "necrotic_radius") > 0) {
        outcome.answer +=
            fmt::format(" The necrotic core reaches {:.0f} µm of the {}'s {:.0f}.", result_of(cored, "necrotic_radius"),
                        model.types.size() == 1 ? "tissue" : cored, result_of(cored, "outer_radius"));
    }
    outcome.facts = {{"Live cells", count("live")}, {"Births", count("births")}, {"Deaths", count("deaths")}};
    if (result("eaten") > 0) outcome.facts.push_back({"Eaten", count("eaten")});
    if (result("absorbed") > 0) outcome.facts.push_back({"Lost at the bounds", count("absorbed")});
    outcome.facts.push_back({"Radius of gyration", fmt::format("{:.4g} µm", result("radius_of_gyration"))});
    if (model.substances.empty()) return;
    const CompiledSubstance& substance = model.substances[0];
    const double least = outcome.results["substances"][substance.name]["min"];
    outcome.facts.push_back({"Lowest " + substance.name, fmt::format("{:.4g} {}", least, substance.keys.unit)});
}

Series profile_table(const CompiledModel& model, const Profile& profile) {
    Series table{{"radius", "cells", "arrested_or_dead", "dead", "necrotic"}, {}};
    for (const CompiledSubstance& substance : model.substances) table.columns.push_back("substances." + substance.name);
    for (std::size_t shell = 0; shell < profile.cells.size(); ++shell) {
        std::vector<double>& row = table.rows.emplace_back(1, (static_cast<double>(shell) + 0.5) * profile.width);
        row.insert(row.end(), profile.cells[shell].begin(), profile.cells[shell].end());
        for (const std::vector<double>& levels : profile.levels) row.push_back(levels[shell]);
    }
    return table;
}

std::string timing_table(const Timing& timing) {
    std::string text = "part,seconds\n";
    for (int part = 0; part < Timing::parts; ++part)
        text += fmt::format("{},{:.6g}\n", Timing::names[part], timing.seconds[part]);
    return text;
}

}  // namespace

void add_results(const CompiledModel& model, const Measurements& measurements, const History& history,
                 Outcome& outcome) {
    add_numbers(model, measurements, outcome);
    add_answer(model, ShownTime(measurements.time).text(measurements.time, 6), history, outcome);
    outcome.tables["profile.csv"] = profile_table(model, measurements.first.profile);
    outcome.tables["timing.csv"] = timing_table(measurements.timing);
}

}  // namespace vivace::agents
