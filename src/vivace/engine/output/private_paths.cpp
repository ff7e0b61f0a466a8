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

Json PrivatePaths::hidden_in_tree(const Json& tree) const {
    if (tree.is_string()) return hidden_in(tree.get<std::string>());
    if (!tree.is_structured()) return tree;
    Json hidden = tree.is_array() ? Json::array() : Json::object();
    if (tree.is_array()) {
        for (const Json& item : tree) hidden.push_back(hidden_in_tree(item));
    } else {
        for (const auto& [name, value] : tree.items()) hidden[hidden_in(name)] = hidden_in_tree(value);
    }
    return hidden;
}

}  // namespace vivace
