#include "vivace/engine/output/summary.hpp"

#include <nlohmann/json.hpp>
#include <sstream>

#include "vivace/core/document.hpp"
#include "vivace/core/error.hpp"
#include "vivace/core/resources.hpp"
#include "vivace/engine/output/frames.hpp"
#include "vivace/engine/output/outcome.hpp"
#include "vivace/engine/output/result_units.hpp"
#include "vivace/io/files.hpp"

namespace vivace {
namespace {

Json unit_or_null(const std::optional<std::string>& unit) { return unit ? Json(*unit) : Json(); }

void add_result_units(const Json& tree, const std::string& name, const ResultUnits& units, Json& found) {
    if (tree.is_number() && !found.contains(name)) found[name] = unit_or_null(units.of(name));
    if (!tree.is_structured()) return;
    for (const auto& [key, value] : tree.items())
        add_result_units(value, tree.is_array() ? name : key_path(name, key), units, found);
}

/// The names above a table of text, as far as they are plain. The others are users' own.
std::vector<std::string> columns_of(const std::string& csv) {
    std::istringstream header(csv.substr(0, csv.find_first_of("\n\"")));
    std::vector<std::string> names;
    for (std::string name; std::getline(header, name, ',');) names.push_back(name);
    return names;
}

std::vector<std::string> columns_of(const Series& series) { return series.columns; }

}  // namespace

Json make_summary(const SummaryParts& parts) {
    const char* status = !parts.error.empty() ? "failed" : parts.finished ? "finished" : "stopped";
    Json summary{{"format", 1},
                 {"model", parts.model},
                 {"task", parts.task},
                 {"status", status},
                 {"results", parts.results},
                 {"units", parts.units},
                 {"warnings", parts.warnings},
                 {"state_hash", parts.state_hash.empty() ? Json() : Json(parts.state_hash)},
                 {"performance", parts.performance},
                 {"provenance", {{"version", build().version}, {"commit", build().commit}}}};
    summary["provenance"].update(parts.provenance);
    if (!parts.error.empty()) summary["error"] = parts.error;
    return summary;
}

Json units_of(const ResultUnits& units, const Outcome& outcome, const Series& series, const Frames& frames) {
    Json found{{"results", Json::object()}};
    add_result_units(outcome.results, "", units, found["results"]);
    const auto add_table = [&](const std::string& table, const std::vector<std::string>& columns) {
        for (const std::string& column : columns) {
            const std::optional<std::string> own = units.of(fmt::format("{}:{}", table, column));
            found[table][column] = unit_or_null(own ? own : units.of(column));
        }
    };
    add_table("series", series.columns);
    for (const FieldInfo& field : frames.fields()) found["fields"][field.name] = field.unit;
    for (const auto& [file, table] : outcome.tables) {
        if (!file.ends_with(".csv")) continue;
        add_table(std::filesystem::path(file).stem(),
                  std::visit([](const auto& own) { return columns_of(own); }, table));
    }
    for (const auto& [file, header] : outcome.written_tables)
        add_table(std::filesystem::path(file).stem(), columns_of(header));
    return found;
}

Json read_stored_json(const std::filesystem::path& file) {
    Json tree = parse_json(read_file(file));
    if (!tree.is_object()) throw InputError("{} is damaged.", file.string());
    if (const Json format = tree.value("format", Json()); format.is_number_integer() && format > 1) {
        throw InputError("{} has format {}, from a later release of Vivace; this one reads up to 1.", file.string(),
                         format.dump());
    }
    return tree;
}

Json read_summary(const std::filesystem::path& folder) {
    if (exists(folder / "summary.json")) return read_stored_json(folder / "summary.json");
    if (!exists(folder / "vivace.files")) throw InputError("{} holds no results of Vivace.", folder.string());
    throw InputError("{} has no summary yet: its run is still going, or was killed and can be resumed.",
                     folder.string());
}

bool has_finished(const std::filesystem::path& folder) {
    return exists(folder / "summary.json") && read_summary(folder)["status"] == "finished";
}

Json numbers_of(const Json& tree, const std::string& prefix) {
    Json numbers = Json::object();
    if (tree.is_number() && std::isfinite(tree.get<double>())) numbers[prefix] = tree;
    if (tree.is_boolean()) numbers[prefix] = tree == true ? 1 : 0;
    if (!tree.is_structured()) return numbers;
    for (const auto& [key, value] : tree.items())
        numbers.update(numbers_of(value, tree.is_array() ? fmt::format("{}[{}]", prefix, key) : key_path(prefix, key)));
    return numbers;
}

std::vector<std::string> keys_of(const Json& table) {
    std::vector<std::string> keys;
    for (const auto& [key, value] : table.items()) keys.push_back(key);
    return keys;
}

}  // namespace vivace
