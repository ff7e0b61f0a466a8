#include "vivace/core/stored_keys.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace vivace {
namespace {

/// Walks the declaration, the given tree and the stored one side by side. A value that is left out is null.
class Completer {
public:
    using StaysOpen = std::function<bool(const std::string&, const Key&)>;

    Completer(const Document& stored, const StaysOpen& stays_open) : stored_(stored), stays_open_(stays_open) {}

    std::vector<std::string> paths, retired;

    Json complete(const Json& given, const Json& stored, const Slot& slot, const Key& key, const std::string& path) {
        if (stored.is_null()) return given;
        if (!path.empty()) paths.push_back(path);
        if (const auto* optional = std::get_if<Slot::Optional>(&slot.place))
            return given == "auto" ? given : complete(given, stored, optional->value(), key, path);
        if (const auto* table = std::get_if<Slot::Table>(&slot.place); table != nullptr && stored.is_object())
            return complete_table(given, stored, *table, key, path);
        if (const auto* list = std::get_if<Slot::List>(&slot.place); list != nullptr && stored.is_structured()) {
            if (list->reset) list->reset(1);
            return (list->name ? complete_named(given, stored, list->item(0), key, path)
                               : complete_list(given, stored, list->item(0), key, path));
        }
        if (!given.is_null()) return given;
        const bool is_path = std::holds_alternative<std::filesystem::path*>(slot.place) && stored.is_string();
        return is_path ? Json(stored_.locate(stored.get<std::string>()).string()) : stored;
    }

private:
    Json complete_table(const Json& given, const Json& stored, const Slot::Table& table, const Key& key,
                        const std::string& path) {
        const bool is_short = !given.is_null() && !given.is_object();
        if (is_short && key.short_for.empty()) return given;
        Json whole = is_short ? Json::object({{key.short_for, given}}) : given.is_null() ? Json::object() : given;
        const Keys keys(table);
        for (const auto& [name, value] : stored.items()) {
            const std::string inner_path = key_path(path, name);
            const auto inner = std::ranges::find(keys, name, &Key::name);
            if (inner == keys.end()) {
                retired.push_back(inner_path);
            } else if (!value.is_null() && !stays_open_(inner_path, *inner)) {
                whole[name] = complete(whole.value(name, Json()), value, inner->slot, *inner, inner_path);
            }
        }
        return whole;
    }

    /// In the stored order, which may be that of the state's columns.
    Json complete_named(const Json& given, const Json& stored, const Slot& item, const Key& key,
                        const std::string& path) {
        if (!stored.is_object() || (!given.is_null() && !given.is_object())) return given;
        Json whole = Json::object();
        for (const auto& [name, value] : stored.items())
            whole[name] = complete(given.contains(name) ? given[name] : Json(), value, item, key, key_path(path, name));
        for (const auto& [name, value] : given.items()) {
            if (!whole.contains(name)) whole[name] = value;
        }
        return whole;
    }

    Json complete_list(const Json& given, const Json& stored, const Slot& item, const Key& key,
                       const std::string& path) {
        if (!stored.is_array()) return given;
        if (!given.is_null() && !given.is_array()) {  // which stands for a list of one
            if (stored.size() != 1) return given;
            const std::size_t before = retired.size();
            Json only = complete(given, stored[0], item, key, path);
            for (std::size_t i = before; i < retired.size(); ++i) retired[i].insert(path.size(), "[0]");
            return only;
        }
        if (given.is_array() && given.size() != stored.size()) return given;
        Json whole = Json::array();
        for (std::size_t i = 0; i < stored.size(); ++i) {
            whole.push_back(
                complete(given.is_null() ? given : given[i], stored[i], item, key, fmt::format("{}[{}]", path, i)));
        }
        return whole;
    }

    const Document& stored_;
    const StaysOpen& stays_open_;
};

}  // namespace

CompletedCase complete_from_stored(const Document& given, const Document& stored, const Slot& parameters,
                                   const std::function<bool(const std::string& path, const Key& key)>& stays_open) {
    Completer completer(stored, stays_open);
    const Json root = completer.complete(given.root(), stored.root(), parameters, Key{}, "");
    return {given.extended(root, completer.paths, stored.where("")), std::move(completer.retired)};
}

}  // namespace vivace
