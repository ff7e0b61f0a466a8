#include "vivace/core/describe_keys.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "vivace/core/document.hpp"
#include "vivace/core/text.hpp"

namespace vivace {
namespace {

Json value_of(const Slot& slot, const Key& key) {
    return std::visit(Overloaded{[](const auto* plain) -> Json { return *plain; },
                                 [](std::filesystem::path* file) -> Json { return file->string(); },
                                 [&](Quantity* quantity) -> Json {
                                     if (quantity->unit.empty() || quantity->unit == key.units[0])
                                         return quantity->value;
                                     return fmt::format("{} {}", quantity->value, quantity->unit);
                                 },
                                 [&](const Slot::Choice& choice) -> Json { return key.words.at(choice.get()); },
                                 [&](const Slot::Optional& optional) {
                                     return optional.has_value() ? value_of(optional.value(), key) : Json();
                                 },
                                 [](const Slot::Table& table) {
                                     Json object = Json::object();
                                     for (const Key& inner : Keys(table)) {
                                         if (Json value = value_of(inner.slot, inner); !value.is_null())
                                             object[inner.name] = std::move(value);
                                     }
                                     return object;
                                 },
                                 [&](const Slot::List& list) {
                                     Json items = list.name ? Json::object() : Json::array();
                                     for (std::size_t i = 0; i < list.size(); ++i) {
                                         (list.name ? items[list.name(i)] : items[i]) = value_of(list.item(i), key);
                                     }
                                     return items;
                                 }},
                      slot.place);
}

Json number_schema(Json type, const Key& key) {
    Json schema{{"type", std::move(type)}};
    if (key.lower) schema[key.lower->included ? "minimum" : "exclusiveMinimum"] = key.lower->value;
    if (key.upper) schema[key.upper->included ? "maximum" : "exclusiveMaximum"] = key.upper->value;
    return schema;
}

Json schema_of(const Slot& slot, const Key& key);

Json table_schema(const Slot::Table& table, const Key& key) {
    Json schema{{"type", "object"}, {"additionalProperties", false}, {"properties", Json::object()}};
    for (const Key& inner : Keys(table)) {
        const Json fallback = value_of(inner.slot, inner);
        Json& property = schema["properties"][inner.name] = schema_of(inner.slot, inner);
        property["description"] = inner.doc;
        if (!inner.units.empty()) property["x-units"] = inner.units;
        if (inner.is_required) {
            schema["required"].push_back(inner.name);
        } else if (!fallback.is_object() && !fallback.empty()) {
            property["default"] = fallback;
        }
    }
    return key.short_for.empty() ? schema : Json{{"anyOf", {schema, schema["properties"][key.short_for]}}};
}

Json list_schema(const Slot::List& list, const Key& key) {
    if (list.reset) list.reset(1);
    const Json item = schema_of(list.item(0), key);
    if (list.name) return {{"type", "object"}, {"additionalProperties", item}};
    Json schema{{"type", "array"}, {"items", item}};
    if (!list.reset) schema["minItems"] = schema["maxItems"] = list.size();
    return key.takes_single ? Json{{"anyOf", {schema, item}}} : schema;
}

Json schema_of(const Slot& slot, const Key& key) {
    const auto text = [&] { return key.words.empty() ? Json{{"type", "string"}} : Json{{"enum", key.words}}; };
    const auto real = [&] { return number_schema(Json::array({"number", "string"}), key); };
    return std::visit(
        Overloaded{
            [](bool*) {
                return Json{{"type", "boolean"}};
            },
            [&](int*) { return number_schema("integer", key); },
            [&](std::int64_t*) { return number_schema("integer", key); }, [&](double*) { return real(); },
            [&](Quantity*) { return real(); }, [&](std::string*) { return text(); },
            [](std::filesystem::path*) {
                return Json{{"type", "string"}, {"x-path", true}};
            },
            [&](const Slot::Choice&) { return text(); },
            [&](const Slot::Optional& optional) {
                const Json schema = schema_of(optional.value(), key);
                return key.words == std::vector<std::string>{"auto"} ? Json{{"anyOf", {schema, text()}}} : schema;
            },
            [&](const Slot::Table& table) { return table_schema(table, key); },
            [&](const Slot::List& list) { return list_schema(list, key); }},
        slot.place);
}

std::string allowed(const Key& key) {
    std::vector<std::string> parts;
    for (const std::string& word : key.words) parts.push_back("`" + word + "`");
    if (!parts.empty()) return listed(parts);
    if (key.lower) parts.push_back(fmt::format("{} {}", key.lower->included ? "≥" : ">", key.lower->value));
    if (key.upper) parts.push_back(fmt::format("{} {}", key.upper->included ? "≤" : "<", key.upper->value));
    return listed(parts, "and");
}

/// The rows for the keys inside a slot, if it holds any.
std::string rows_within(const Slot& slot, const std::string& path) {
    if (const auto* optional = std::get_if<Slot::Optional>(&slot.place)) return rows_within(optional->value(), path);
    if (const auto* list = std::get_if<Slot::List>(&slot.place)) {
        if (list->reset) list->reset(1);
        return rows_within(list->item(0), path + (list->name ? ".NAME" : "[]"));
    }
    std::string rows;
    if (const auto* table = std::get_if<Slot::Table>(&slot.place)) {
        for (const Key& key : Keys(*table)) {
            const Json value = value_of(key.slot, key);
            const bool has_default = !value.is_object() && !value.empty();
            const std::string inner = key_path(path, key.name);
            rows += fmt::format("| `{}` | {} | {} | {} | {} |\n", inner, listed(key.units),
                                key.is_required ? "required"
                                : has_default   ? "`" + value.dump() + "`"
                                                : "",
                                allowed(key), key.doc);
            rows += rows_within(key.slot, inner);
        }
    }
    return rows;
}

}  // namespace

Json resolved(const Slot& parameters) { return value_of(parameters, Key{}); }

Json json_schema(const Slot& parameters) { return schema_of(parameters, Key{}); }

std::string reference_table(const Slot& parameters) {
    return "| key | unit | default | allowed | meaning |\n|---|---|---|---|---|\n" + rows_within(parameters, "");
}

}  // namespace vivace
