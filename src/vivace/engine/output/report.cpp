#include "vivace/engine/output/report.hpp"

#include "vivace/core/document.hpp"
#include "vivace/core/error.hpp"
#include "vivace/core/json_text.hpp"
#include "vivace/core/resources.hpp"
#include "vivace/engine/output/outcome.hpp"
#include "vivace/engine/output/private_paths.hpp"
#include "vivace/engine/output/results_folder.hpp"
#include "vivace/io/files.hpp"
#include "vivace/io/packed_text.hpp"

namespace vivace {
namespace {

/// JSON that cannot end the <script> element that holds it, whatever names the user chose.
std::string inert(const std::string& json) {
    std::string text;
    for (const char letter : json) letter == '<' ? text += "\\u003c" : text += letter;
    return text;
}

/// Takes the numbers of curves and pictures out of the figures, and returns them compressed. The words stay readable.
std::string packed_numbers(Json& figures) {
    Json numbers = Json::array();
    for (Json& figure : figures) {
        Json& own = numbers.emplace_back(Json::object());
        for (const char* key : {"curves", "layers", "frames", "points", "triangles"}) {
            if (!figure.contains(key)) continue;
            own[key] = std::move(figure[key]);
            figure.erase(key);
        }
    }
    return gzip_in_base64(json_text(numbers, -1));
}

std::string page_for(const std::filesystem::path& folder, const Json& summary) {
    Json data = read_stored_json(folder / "report.json");
    const std::filesystem::path file = folder / (summary.value("model", "") == "study" ? "study.toml" : "case.toml");
    const std::string text = read_file(file);
    data["summary"] = summary;
    data["case"] = text;

    PrivatePaths paths;
    paths.add(absolute(file));
    paths.add(absolute(file).lexically_normal());
    paths.add_all_in(summary.value("provenance", Json()));
    paths.add_all_in(Document(text, file).root());
    data = paths.hidden_in_tree(data);

    const std::map<std::string_view, std::string> filled{{"figures", packed_numbers(data["figures"])},
                                                         {"data", inert(json_text(data, -1))}};
    std::string page;
    std::string_view rest = resource("web/report.html");
    for (std::size_t open = 0; (open = rest.find("{{")) != std::string_view::npos;) {
        const std::size_t close = rest.find("}}", open);
        const std::string_view name = rest.substr(open + 2, close - open - 2);
        page += rest.substr(0, open);
        page += filled.contains(name) ? filled.at(name) : resource(name);
        rest.remove_prefix(close + 2);
    }
    return page.append(rest);
}

}  // namespace

Json page_data(const Outcome& outcome) {
    Json data{{"answer", outcome.answer}, {"facts", Json::array()}, {"figures", Json::array()}};
    for (const auto& [label, value] : outcome.facts) data["facts"].push_back({{"label", label}, {"value", value}});
    for (const Figure& figure : outcome.figures) data["figures"].push_back(to_json(figure));
    return data;
}

void write_report(ResultsFolder& folder, const std::string& title, const Outcome& outcome, const Json& summary) {
    Json data{{"format", 1}, {"title", title}};
    data.update(page_data(outcome));
    folder.write("report.json", json_text(data, -1));
    folder.write("report.html", page_for(folder.path(), summary));
    folder.write("summary.json", json_text(summary));
}

std::string report_page(const std::filesystem::path& folder) { return page_for(folder, read_summary(folder)); }

}  // namespace vivace
