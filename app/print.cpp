#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "vivace/core/document.hpp"
#include "vivace/core/text.hpp"
#include "vivace/engine/output/report.hpp"

namespace vivace::app {
namespace {

std::string plain(const Json& value) {
    if (value.is_string()) return value;
    if (value.is_number_float()) return fmt::format("{:.6g}", value.get<double>());
    if (!value.is_structured()) return value.dump();
    std::string text;
    for (const auto& [key, item] : value.items())
        text += (text.empty() ? "" : ", ") + (value.is_object() ? key + " " : "") + plain(item);
    return text;
}

void add_rows(const Json& tree, const std::string& path, std::vector<std::pair<std::string, std::string>>& rows) {
    for (const auto& [key, value] : tree.items()) {
        if (value.is_object() || (value.is_array() && !value.empty() && value[0].is_object())) {
            add_rows(value, key_path(path, key), rows);
        } else {
            rows.emplace_back(key_path(path, key), plain(value));
        }
    }
}

}  // namespace

void print_aligned(const std::vector<std::pair<std::string, std::string>>& rows) {
    std::size_t width = 0;
    for (const auto& row : rows) width = std::max(width, row.first.size());
    for (const auto& [name, value] : rows) fmt::print("  {:{}}  {}\n", name, width, value);
}

void print_facts(const Json& facts, bool as_json) {
    if (as_json) return fmt::print("{}", json_text(facts));
    std::vector<std::pair<std::string, std::string>> rows;
    add_rows(facts, "", rows);
    print_aligned(rows);
}

void print_result(const RunResult& result, const std::filesystem::path& folder, double whole_seconds) {
    std::vector<std::pair<std::string, std::string>> rows;
    for (const auto& [label, value] : result.outcome.facts) rows.emplace_back(label, value);
    if (!result.summary.is_null()) {
        const Json& performance = result.summary["performance"];
        std::string time = format_seconds(whole_seconds);
        if (performance.contains("hardware")) {
            time += fmt::format(" in all, on {}; the solver has taken {}", performance["hardware"].get<std::string>(),
                                format_seconds(performance["solve_seconds"]));
        }
        rows.emplace_back("Time", time);
        rows.emplace_back("Report", folder / "report.html");
    }
    fmt::print("{}\n", result.outcome.answer);
    print_aligned(rows);
    if (!result.finished) fmt::print("To go on, give the same command with --resume.\n");
}

}  // namespace vivace::app
