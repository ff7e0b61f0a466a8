#include "vivace/engine/output/report.hpp"

#include <fmt/ranges.h>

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

/// A report's data, with the numbers of its curves and pictures apart. They are nearly all of it, so they become text
/// only once; and the page has them compressed, while its words stay readable.
struct Report {
    Json words;
    std::vector<std::string> numbers;  ///< an object for each figure

    Report(Json data, const PrivatePaths& paths) : words(std::move(data)) {
        paths.hide_in(words);
        for (Json& figure : words["figures"]) {
            Json own = Json::object();
            for (const char* key : {"curves", "layers", "frames", "points", "triangles"}) {
                if (!figure.contains(key)) continue;
                own[key] = std::move(figure[key]);
                figure.erase(key);
            }
            numbers.push_back(json_text(own, -1));
        }
    }

    /// As report.json.
    std::string whole() const {
        const auto members = [](std::string_view object) { return object.substr(1, object.rfind('}') - 1); };
        Json rest = words;
        rest.erase("figures");
        std::string text = fmt::format(R"({{{},"figures":[)", members(json_text(rest, -1)));
        for (std::size_t i = 0; i < numbers.size(); ++i) {
            text.append(i > 0 ? ",{" : "{").append(members(json_text(words["figures"][i], -1)));
            text.append(members(numbers[i]).empty() ? "" : ",").append(members(numbers[i])) += '}';
        }
        return text + "]}\n";
    }
};

/// The case or the study that a folder's results came from.
struct Source {
    std::string text;
    PrivatePaths paths;

    Source(const std::filesystem::path& folder, const Json& summary) {
        const auto file = folder / (summary.value("model", "") == "study" ? "study.toml" : "case.toml");
        text = read_file(file);
        paths.add(absolute(file));
        paths.add(absolute(file).lexically_normal());
        paths.add_all_in(summary.value("provenance", Json()));
        paths.add_all_in(Document(text, file).root());
    }
};

std::string page_for(const Report& report, const Source& source, const Json& summary) {
    Json data = report.words;
    data["summary"] = summary;
    data["case"] = source.text;
    source.paths.hide_in(data);
    const std::map<std::string_view, std::string> filled{
        {"figures", gzip_in_base64(fmt::format("[{}]", fmt::join(report.numbers, ",")))},
        {"data", inert(json_text(data, -1))}};

    std::string page;
    std::string_view rest = resource("web/report.html");
    for (std::size_t open = 0; (open = rest.find("{{")) != std::string_view::npos;) {
        const std::size_t close = rest.find("}}", open);
        const std::string_view name = rest.substr(open + 2, close - open - 2);
        page += rest.substr(0, open);
        page += filled.contains(name) ? std::string_view(filled.at(name)) : resource(name);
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
    for (Json shown = page_data(outcome); auto& [key, value] : shown.get_ref<Json::object_t&>())
        data[key] = std::move(value);
    const Source source(folder.path(), summary);
    const Report report(std::move(data), source.paths);
    folder.write("report.json", report.whole());
    folder.write("report.html", page_for(report, source, summary));
    folder.force_to_disk();
    const auto write_summary = [&](const std::filesystem::path& file) { write_file(file, json_text(summary)); };
    folder.publish("summary.json", write_summary, Durability::on_disk);
}

std::string report_page(const std::filesystem::path& folder) {
    const Json summary = read_summary(folder);
    const Source source(folder, summary);
    return page_for({read_stored_json(folder / "report.json"), source.paths}, source, summary);
}

}  // namespace vivace
