#include "vivace/core/document.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <vector>

#include "vivace/core/error.hpp"
#include "vivace/core/limits.hpp"
#include "vivace/core/setting.hpp"
#include "vivace/core/text.hpp"
#include "vivace/core/toml_text.hpp"

namespace vivace {
namespace {

void check_limits(const std::string& path, std::size_t depth, std::size_t keys) {
    if (depth > limits::nesting) throw InputError("tables and lists are nested more than {} deep.", limits::nesting);
    if (path.size() > limits::name_bytes)
        throw InputError("the key {} is longer than {} letters.", excerpt(path), limits::name_bytes);
    if (keys > limits::keys_in_table) throw InputError("a table has more than {} keys.", limits::keys_in_table);
}

/// The start of a message about a setting.
std::string blaming(const std::string& origin, std::string_view assignment) {
    return fmt::format("{}{} {}", origin, origin == Document::command_line ? "" : ":", excerpt(assignment));
}

constexpr const char* expected_form = "expected KEY=VALUE, such as time.end=100 or region[0].tag=2.";

/// Turns TOML into the tree, calling `found(path, line)` for every value. Its errors lack the file's name.
template <class Found>
Json to_tree(const toml::node& node, const std::string& path, const Found& found, std::size_t depth = 0) {
    check_limits(path, depth, node.is_table() ? node.as_table()->size() : 0);
    if (!path.empty()) found(path, node.source().begin.line);
    if (const toml::table* table = node.as_table()) {
        std::vector<std::pair<std::string, const toml::node*>> entries;
        for (const auto& [key, value] : *table) entries.emplace_back(key.str(), &value);
        std::sort(entries.begin(), entries.end(),  // toml++ sorts keys by name; the author's order can matter
                  [](const auto& a, const auto& b) { return a.second->source().begin < b.second->source().begin; });
        Json object = Json::object();
        for (const auto& [key, value] : entries) object[key] = to_tree(*value, key_path(path, key), found, depth + 1);
        return object;
    }
    if (const toml::array* array = node.as_array()) {
        Json list = Json::array();
        for (const toml::node& item : *array)
            list.push_back(to_tree(item, fmt::format("{}[{}]", path, list.size()), found, depth + 1));
        return list;
    }
    if (const auto* text = node.as_string()) return text->get();
    if (const auto* integer = node.as_integer()) return integer->get();
    if (const auto* real = node.as_floating_point()) return real->get();
    if (const auto* flag = node.as_boolean()) return flag->get();
    return nullptr;  // a date or a time of day, which no key accepts
}

std::string toml_key(const std::string& key) {
    const auto bare = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
    return !key.empty() && std::ranges::all_of(key, bare) ? key : inline_toml(key);
}

/// In a case, a key with a blank needs quotes. A path may keep them.
std::string unquoted(std::string_view path) {
    std::string bare(path);
    std::erase(bare, '"');
    return bare;
}

Json::json_pointer pointer_to(const std::string& path) {
    Json::json_pointer pointer;
    if (path.empty()) return pointer;  // which toml++ would take for one empty key
    for (const toml::path_component& step : toml::path(unquoted(path)))
        step.type() == toml::path_component_type::key ? pointer /= step.key() : pointer /= step.index();
    return pointer;
}

}  // namespace

Document::Document(std::string_view toml, const std::filesystem::path& file)
    : name_(file.string()), folder_(std::filesystem::absolute(file).parent_path()) {
    try {
        check_toml_size(toml);
        root_ = std::make_shared<Json>(to_tree(toml::parse(toml), "", [&](const std::string& path, unsigned line) {
            origins_[path] = fmt::format("{}:{}", name_, line);
        }));
    } catch (const toml::parse_error& error) {
        const std::size_t line = error.source().begin.line;
        throw InputError("{}:{}: this is not valid TOML ({}). {}", name_, line, error.description(),
                         toml_advice(toml, line, error.description()));
    } catch (const InputError& error) {
        throw InputError("{}: {}", name_, error.what());
    }
}

Document Document::of_values(Json root, const std::filesystem::path& file) try {
    Document document("", file);
    document.note_origins(root, "", document.name_, 0);
    document.root_ = std::make_shared<Json>(std::move(root));
    return document;
} catch (const InputError& error) {
    throw InputError("{}: {}", file.string(), error.what());
}

void Document::note_origins(const Json& value, const std::string& path, const std::string& origin, std::size_t depth) {
    check_limits(path, depth, value.is_object() ? value.size() : 0);
    if (!path.empty()) origins_[path] = origin;
    if (!value.is_structured()) return;
    for (const auto& [key, item] : value.items())
        note_origins(item, value.is_array() ? fmt::format("{}[{}]", path, key) : key_path(path, key), origin,
                     depth + 1);
}

Setting parse_setting(std::string_view assignment, const std::string& origin) try {
    const auto equals = assignment.find('=');
    if (equals == std::string_view::npos) throw InputError("{}", expected_form);
    const std::string key = unquoted(trimmed(assignment.substr(0, equals)));
    const std::string value(trimmed(assignment.substr(equals + 1)));
    try {
        check_toml_size(value);
        return {key, to_tree(toml::parse("value = " + value).at("value"), "", [](const std::string&, unsigned) {}),
                origin};
    } catch (const toml::parse_error&) {
        return {key, value, origin};
    }
} catch (const InputError& error) {
    throw InputError("{}: {}", blaming(origin, assignment), error.what());
}

Settings parse_settings(const std::vector<std::string>& assignments, const std::string& origin) {
    Settings settings;
    settings.reserve(assignments.size());
    for (const std::string& assignment : assignments) settings.push_back(parse_setting(assignment, origin));
    return settings;
}

void Document::set(const Setting& setting) try {
    const toml::path steps(unquoted(trimmed(setting.key)));
    if (steps.empty()) throw InputError("{}", expected_form);
    if (steps.size() > limits::nesting) throw InputError("the key is nested more than {} deep.", limits::nesting);
    Json root = *root_;
    Json* place = &root;
    std::string path;
    for (const toml::path_component& step : steps) {
        if (step.type() == toml::path_component_type::key) {
            if (!place->is_object() && !place->is_null()) throw InputError("{} is not a table.", path);
            place = &(*place)[step.key()];
            path = key_path(path, step.key());
        } else {
            if ((!place->is_array() && !place->is_null()) || step.index() > place->size())
                throw InputError("{} has no item {}; they count from 0.", path, step.index());
            place = &(*place)[step.index()];
            path += fmt::format("[{}]", step.index());
        }
        origins_.try_emplace(path, setting.origin);
    }
    std::erase_if(origins_, [&](const auto& entry) { return lies_within(entry.first, path); });
    note_origins(setting.value, path, setting.origin, steps.size());
    *place = setting.value;
    root_ = std::make_shared<Json>(std::move(root));
} catch (const InputError& error) {
    throw InputError("{}: {}", blaming(setting.origin, setting.text()), error.what());
}

void Document::fall_back(const std::string& path, const Document& other, const std::string& other_path) {
    const std::function<void(Json&, const Json&, const std::string&, const std::string&)> merge =
        [&](Json& own, const Json& theirs, const std::string& here, const std::string& there) {
            if (own.is_object() && theirs.is_object()) {
                for (const auto& [key, value] : theirs.items())
                    merge(own[key], value, key_path(here, key), key_path(there, key));
            }
            if (!own.is_null()) return;
            own = theirs;
            origins_[here] = other.where(there);
            for (const auto& [inner, origin] : other.origins_) {
                if (there.empty()) origins_[key_path(here, inner)] = origin;
                if (inner.starts_with(there + '.') || inner.starts_with(there + '['))
                    origins_[here + inner.substr(there.size())] = origin;
            }
        };
    Json root = *root_;
    merge(root[pointer_to(path)], value_at(other.root(), other_path), path, other_path);
    root_ = std::make_shared<Json>(std::move(root));
}

Document Document::part(const std::function<bool(const std::string&)>& keep) const {
    Json kept = Json::object();
    for (const auto& [key, value] : root_->items()) {
        if (keep(key)) kept[key] = value;
    }
    Document copy = *this;
    copy.root_ = std::make_shared<Json>(std::move(kept));
    return copy;
}

Document Document::extended(const Json& root, const std::vector<std::string>& added, const std::string& origin) const {
    Document copy = *this;
    copy.root_ = std::make_shared<Json>(root);
    for (const std::string& path : added) copy.origins_.try_emplace(path, origin);
    return copy;
}

std::filesystem::path Document::locate(const std::filesystem::path& given) const {
    const std::filesystem::path file = (folder_ / given).lexically_normal();
    if (allowed_ && !allowed_->contains(file)) throw InputError("names a new file, which a change cannot do.");
    const auto copy = copies_.find(file);
    return copy == copies_.end() ? file : copy->second;
}

bool Document::is_own(const std::string& path) const {
    const auto found = origins_.find(path);
    if (found == origins_.end()) return false;
    const std::string& origin = found->second;
    return origin == name_ || (origin.starts_with(name_ + ':') &&
                               origin.find_first_not_of("0123456789", name_.size() + 1) == std::string::npos);
}

std::string Document::where(std::string path) const {
    while (!path.empty() && !gives(path)) {
        const auto cut = path.find_last_of(".[");
        path.resize(cut == std::string::npos ? 0 : cut);
    }
    return path.empty() ? name_ : origins_.at(path);
}

std::string key_path(std::string_view parent, std::string_view key) {
    return fmt::format("{}{}{}", parent, parent.empty() || key.empty() ? "" : ".", key);
}

bool lies_within(std::string_view path, std::string_view key) {
    return path.starts_with(key) && (path.size() == key.size() || path[key.size()] == '.' || path[key.size()] == '[');
}

Json value_at(const Json& tree, const std::string& path) {
    const Json::json_pointer pointer = pointer_to(path);
    return tree.contains(pointer) ? tree[pointer] : Json();
}

std::string inline_toml(const Json& value) {
    if (value.is_number_float() && !std::isfinite(value.get<double>())) return fmt::format("{}", value.get<double>());
    if (!value.is_structured())  // TOML forbids the character DEL, which JSON leaves as it is
        return replaced(value.dump(-1, ' ', false, Json::error_handler_t::replace), "\x7f", "\\u007f");
    std::string text;
    for (const auto& [key, item] : value.items()) {
        text += (text.empty() ? "" : ", ") + (value.is_object() ? toml_key(key) + " = " : "") + inline_toml(item);
    }
    return value.is_array() ? "[" + text + "]" : text.empty() ? "{}" : "{ " + text + " }";
}

std::string to_toml(const Json& table) {
    const auto assignments = [](const Json& section) {
        std::string text;
        for (const auto& [key, value] : section.items()) text += toml_key(key) + " = " + inline_toml(value) + "\n";
        return text;
    };
    Json head = Json::object();
    std::string sections;
    for (const auto& [key, value] : table.items()) {
        const auto is_table = [](const Json& item) { return item.is_object(); };
        if (value.is_object() && !value.empty() && std::all_of(value.begin(), value.end(), is_table)) {
            for (const auto& [name, item] : value.items())
                sections += "\n[" + toml_key(key) + "." + toml_key(name) + "]\n" + assignments(item);
        } else if (value.is_object()) {
            sections += "\n[" + toml_key(key) + "]\n" + assignments(value);
        } else if (value.is_array() && !value.empty() && std::all_of(value.begin(), value.end(), is_table)) {
            for (const Json& item : value) sections += "\n[[" + toml_key(key) + "]]\n" + assignments(item);
        } else {
            head[key] = value;
        }
    }
    return assignments(head) + sections;
}

}  // namespace vivace
