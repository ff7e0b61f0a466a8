#include "cases.hpp"

#include <nlohmann/json.hpp>

#include "vivace/catalog/models.hpp"
#include "vivace/core/edit_toml.hpp"
#include "vivace/core/text.hpp"

namespace vivace::app::serve {
namespace {

struct PathKey {
    Json steps;       ///< as an edit names it
    std::string key;  ///< as a message does
    fs::path file;
};

/// Follows a value down its schema, along every alternative.
void find_path_keys(const Json& value, const Json& schema, const PathKey& at, std::map<std::string, PathKey>& found) {
    if (!schema.is_object()) return;
    for (const char* choice : {"oneOf", "anyOf"}) {
        if (!schema.contains(choice)) continue;
        for (const Json& alternative : schema[choice]) find_path_keys(value, alternative, at, found);
    }
    if (!value.is_structured()) {
        if (schema.contains("x-path"))
            found[at.steps.dump()] = {at.steps, at.key, value.is_string() ? value.get<std::string>() : value.dump()};
        return;
    }
    for (const auto& [name, item] : value.items()) {
        PathKey inner = at;
        inner.steps.push_back(value.is_array() ? Json(std::stoul(name)) : Json(name));
        inner.key = value.is_array() ? fmt::format("{}[{}]", at.key, name) : key_path(at.key, name);
        const bool is_declared = value.is_object() && schema.contains("properties");
        const Json& holder = is_declared ? schema["properties"] : schema;
        const auto part = holder.find(is_declared ? name : value.is_array() ? "items" : "additionalProperties");
        if (part != holder.end()) find_path_keys(item, *part, inner, found);
    }
}

/// None for a case of no known model, which is never read further.
std::map<std::string, PathKey> path_keys(const Document& document) {
    std::map<std::string, PathKey> found;
    const Json name = document.root().value("model", Json());
    for (const Model& model : models()) {
        if (name.is_string() && equal_ignoring_case(model.name, name.get<std::string>()))
            find_path_keys(document.root(), schema_of(model), {Json::array(), "", {}}, found);
    }
    return found;
}

}  // namespace

LoadedCase load_confined(const std::string& toml, const fs::path& file) {
    Document document(toml, inside(file));
    for (const auto& [unused, path] : path_keys(document)) {
        try {
            input_inside((document.folder() / path.file).lexically_normal());
        } catch (const Forbidden& refusal) {
            throw Forbidden("{}: {} cannot be used: {}", document.where(path.key), path.key, refusal.what());
        }
    }
    LoadedCase loaded = load_case(std::move(document));
    for (const fs::path& input : loaded.inputs()) input_inside(input);  // among them those that hand-offs add
    return loaded;
}

Plan prepare_confined(LoadedCase& loaded, const Context& context) {
    Plan plan = loaded.prepare(context);
    for (const fs::path& input : plan.inputs) input_inside(input);
    return plan;
}

std::string moved_case(const std::string& toml, const fs::path& from, const fs::path& to) {
    const Document document(toml, inside(from));
    const fs::path folder = fs::absolute(inside(to)).parent_path();
    if (folder == document.folder()) return toml;
    Json edits = Json::array();
    for (const auto& [unused, path] : path_keys(document)) {
        const fs::path file = (document.folder() / path.file).lexically_normal();
        edits.push_back({{"path", path.steps}, {"value", file.lexically_relative(folder).string()}});
    }
    return edited(toml, edits);
}

}  // namespace vivace::app::serve
