#include "vivace/engine/output/private_paths.hpp"

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

namespace vivace {

void PrivatePaths::add(const std::filesystem::path& path) {
    if (!path.is_absolute()) return;
    for (auto folder = path.parent_path(); folder.has_relative_path(); folder = folder.parent_path())
        folders_.insert(folder.string() + '/');
}

void PrivatePaths::add_all_in(const Json& tree) {
    if (tree.is_string()) add(tree.get<std::string>());
    if (!tree.is_structured()) return;
    for (const auto& [name, value] : tree.items()) {
        add(name);
        add_all_in(value);
    }
}

std::string PrivatePaths::hidden_in(std::string text) const {
    for (std::size_t at = 0; (at = text.find('/', at)) != std::string::npos; ++at) {
        const auto before = static_cast<unsigned char>(at == 0 ? ' ' : text[at - 1]);
        if (std::isalnum(before) != 0 || before == '+' || before == '/') continue;  // in a word, or in base64
        const auto starts_here = [&](const std::string& folder) {
            return text.compare(at, folder.size(), folder) == 0;
        };
        if (const auto folder = std::ranges::find_if(folders_, starts_here); folder != folders_.end())
            text.erase(at, folder->size());
    }
    return text;
}

void PrivatePaths::hide_in(Json& tree) const {
    if (tree.is_string()) {
        tree = hidden_in(tree.get<std::string>());
    } else if (tree.is_array()) {
        for (Json& item : tree.get_ref<Json::array_t&>()) hide_in(item);
    } else if (tree.is_object()) {
        Json hidden = Json::object();
        for (auto& [name, value] : tree.get_ref<Json::object_t&>()) hide_in(hidden[hidden_in(name)] = std::move(value));
        tree = std::move(hidden);
    }
}

}  // namespace vivace
