#include "vivace/catalog/import.hpp"

#include <nlohmann/json.hpp>
#include <regex>

#include "vivace/catalog/models.hpp"
#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"

namespace vivace {
namespace {

const Model::Importer& importer_for(const std::filesystem::path& file) {
    for (const std::string& extension : {lowercase(file.extension().string()), std::string()}) {
        for (const Model& model : models()) {
            const auto found = std::ranges::find(model.importers, extension, &Model::Importer::extension);
            if (found != model.importers.end()) return *found;
        }
    }
    throw InputError("no model imports files like {}.", file.string());
}

/// Absolute, unless there is a folder that shares more than the root with it.
std::filesystem::path seen_from(const std::optional<std::filesystem::path>& folder, const std::filesystem::path& file) {
    std::filesystem::path whole = absolute(file).lexically_normal();
    if (!folder) return whole;
    const std::filesystem::path start = absolute(*folder).lexically_normal();
    const auto shared = std::distance(whole.begin(), std::ranges::mismatch(whole, start).in1);
    return shared > 1 || !start.has_relative_path() ? whole.lexically_relative(start) : whole;
}

/// Paths in settings are relative to the working folder, and the case may be saved in another.
Json with_settings(Document document, const std::vector<std::string>& settings,
                   const std::optional<std::filesystem::path>& folder = {}) {
    static const std::regex names_file(R"(.*/(file(/\d+)?|rules_file)|/sample/\d+/initial)");
    for (const Setting& setting : parse_settings(settings)) document.set(setting);
    Json keys = document.root();
    const Json flat = keys.empty() ? keys : keys.flatten();
    for (const auto& [pointer, value] : flat.items()) {
        if (value.is_string() && std::regex_match(pointer, names_file))
            keys[Json::json_pointer(pointer)] = seen_from(folder, value.get<std::string>()).string();
    }
    return keys;
}

}  // namespace

std::string import_project(const std::filesystem::path& file, const std::vector<std::string>& settings, Log& log,
                           const std::optional<std::filesystem::path>& folder) {
    const Json keys = importer_for(file).read(file, with_settings({"", file}, settings), log);
    std::string text;
    for (std::string warning : log.warnings()) {
        std::ranges::replace_if(
            warning, [](unsigned char letter) { return letter < ' '; }, ' ');
        text += "# Note: " + warning + "\n";
    }
    return text + to_toml(with_settings(Document::of_values(keys, file), settings, folder));
}

}  // namespace vivace
