#include "vivace/engine/output/summary.hpp"

#include <nlohmann/json.hpp>

#include "vivace/core/document.hpp"
#include "vivace/core/error.hpp"
#include "vivace/io/files.hpp"

namespace vivace {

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
    if (tree.is_number()) numbers[prefix] = tree;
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
