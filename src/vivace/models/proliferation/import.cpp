#include "vivace/models/proliferation/import.hpp"

#include <nlohmann/json.hpp>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/cytometry/cuprocell.hpp"
#include "vivace/io/cytometry/procell.hpp"
#include "vivace/models/proliferation/cytometry/acquisition.hpp"

namespace vivace::proliferation {
namespace {

Json population_keys(const ProCellProject::Population& population, bool fit) {
    const auto number = [&](const ProCellProject::Number& given, double low, double high) {
        if (!fit) return Json(given.value);
        if (given.max > 0)
            return Json{{"min", given.min > 0 ? given.min : std::min(low, given.max)}, {"max", given.max}};
        return Json{{"min", std::min(low, given.value)}, {"max", std::max(high, given.value)}};
    };
    Json keys{{"name", population.name}};
    if (!fit) keys["share"] = population.share;
    if (population.mean)
        keys["cycle"] = {
            {"law", "normal"}, {"mean", number(*population.mean, 30, 250)}, {"sd", number(*population.sd, 0.01, 40)}};
    return keys;
}

Json from_project(const std::filesystem::path& file, const std::string& task, Log& log) {
    const ProCellProject project = read_procell_project(file);
    const auto path = [&](const std::filesystem::path& histogram) {
        if (std::error_code unreadable; !exists(histogram, unreadable))
            log.warn("the project needs {}. Copy it there, or correct the case.", histogram.string());
        return absolute(histogram).lexically_normal().string();
    };
    Json keys{{"model", "proliferation"},
              {"task", task},
              {"start", project.asynchronous ? "procell" : "birth"},
              {"threshold", project.threshold},
              {"bins", {{"count", std::lround(project.bins)}}}};
    for (const auto& [key, edge] : {std::pair{"min", project.lowest_bin}, std::pair{"max", project.highest_bin}}) {
        if (edge > 0) keys["bins"][key] = std::pow(10, std::ceil(std::log10(edge)));  // as ProCell rounds them
    }
    if (project.initial.empty()) throw InputError("{} names no initial histogram.", file.string());
    keys["initial"]["file"] = path(project.initial);
    keys["sample"][0]["time"] = project.time;
    if (!project.target.empty()) keys["sample"][0]["file"] = path(project.target);
    if (!project.validation.empty())
        keys["sample"][1] = {{"time", project.validation_time}, {"file", path(project.validation)}, {"held_out", true}};
    Json populations;
    for (const auto& population : project.populations)
        populations.push_back(population_keys(population, task == "fit"));
    if (task == "fit") {
        keys["fit"] = {{"objective", "hellinger"},
                       {"particles", std::lround(project.particles)},
                       {"iterations", std::lround(project.iterations)}};
        keys["candidate"][0] = {{"name", "imported"}, {"population", populations}};
    } else {
        keys["population"] = populations;
    }
    return keys;
}

Json from_types(const std::filesystem::path& file, const Json& wishes, Log& log) {
    Json keys{{"model", "proliferation"}, {"task", "simulate"}, {"start", "procell"}};
    const std::vector<CuProCellType> types = read_cuprocell_types(file);
    const Json::json_pointer initial("/initial/file");
    if (wishes.contains(initial) && wishes[initial].is_string())  // cuProCell's default is the dimmest cell
        keys["threshold"] = std::max(read_histogram(wishes[initial].get<std::string>()).quantile(0), 0.0);
    if (!wishes.contains(initial) || !wishes.contains("sample"))
        log.warn("a types file holds only populations. Add --set initial.file=FILE --set sample[0].time=HOURS.");
    for (const auto& [share, mean, sd] : types) {
        ProCellProject::Population population{fmt::format("type {}", keys["population"].size() + 1), share, {}, {}};
        if (mean > 0) {
            population.mean = {mean, 0, 0};
            population.sd = {sd, 0, 0};
        }
        keys["population"].push_back(population_keys(population, false));
    }
    return keys;
}

}  // namespace

Json import_case(const std::filesystem::path& file, const Json& wishes, Log& log) {
    if (lowercase(file.extension().string()) != ".prc") return from_types(file, wishes, log);
    const Json task = wishes.value("task", Json());
    return from_project(file, task.is_string() ? lowercase(task.get<std::string>()) : "predict", log);
}

}  // namespace vivace::proliferation
