#include "vivace/core/edit_toml.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <sstream>

#include "vivace/core/document.hpp"
#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/core/toml_text.hpp"

namespace vivace {
namespace {

using Steps = std::vector<std::string>;  // to a value, through keys and the numbers of items

/// A table's header, an assignment, or a line that is blank or a comment. TOML libraries forget the last kind.
struct Statement {
    enum class Kind { filler, header, assignment } kind;
    Steps path;  ///< of a filler, its table's
    std::string text;
};
using Kind = Statement::Kind;
using Statements = std::vector<Statement>;

std::optional<Json> parsed(const std::string& toml) {
    try {
        return Document(toml, "case.toml").root();
    } catch (const InputError&) {
        return std::nullopt;
    }
}

Json::json_pointer pointer_of(const Steps& path) {
    Json::json_pointer pointer;
    for (const std::string& step : path) pointer /= step;
    return pointer;
}

bool leads_to(const Steps& table, const Steps& path) { return std::ranges::mismatch(table, path).in1 == table.end(); }

/// The first `mark` that is not in quotes: there the text before it, with `ending`, is whole.
std::size_t find_unquoted(const std::string& text, char mark, const char* ending) {
    std::size_t at = text.find(mark);
    while (at != std::string::npos && !parsed(text.substr(0, at) + ending)) at = text.find(mark, at + 1);
    return at;
}

Statements statements_of(const std::string& toml) {
    Statements all;
    Steps table;
    std::map<Steps, int> last_item;  // of each [[list]]
    std::istringstream lines(toml);
    for (std::string text; std::getline(lines, text);) {
        text += '\n';
        for (std::string more; !parsed(text) && std::getline(lines, more);) text += more + '\n';
        const Json alone = parsed(text).value_or(Json());
        if (alone.empty()) {
            all.push_back({Kind::filler, table, text});
            continue;
        }
        const std::size_t equals = find_unquoted(text, '=', "= 0");
        const bool is_header = equals == std::string::npos || parsed(text.substr(0, equals)).has_value();
        const Json keys = is_header ? alone : parsed(text.substr(0, equals) + "= 0").value();
        Steps path = is_header ? Steps() : table;
        for (const Json* rest = &keys; rest->is_object() && !rest->empty(); rest = &rest->front()) {
            path.push_back(rest->begin().key());
            if (rest->front().is_array()) ++last_item.try_emplace(path, -1).first->second;
            if (last_item.contains(path)) path.push_back(std::to_string(last_item[path]));
        }
        if (is_header) table = path;
        all.push_back({is_header ? Kind::header : Kind::assignment, path, text});
    }
    return all;
}

std::string joined(const Statements& statements) {
    std::string text;
    for (const Statement& statement : statements) text += statement.text;
    return text;
}

/// In quotes, if it needs them.
std::string spelled(const std::string& key) {
    const std::string line = to_toml(Json::object({{key, 0}}));
    return line.substr(0, line.rfind(" = "));
}

/// The keys of a path from step `first` on, as TOML spells them. It leaves out the numbers of items.
std::string dotted(const Json& tree, const Steps& path, std::size_t first) {
    std::string text;
    for (std::size_t i = first; i < path.size(); ++i) {
        if (!tree.at(pointer_of({path.begin(), path.begin() + i})).is_array()) text = key_path(text, spelled(path[i]));
    }
    return text;
}

/// Where a value, or a `key = value` of an inline table, lies in some text.
struct Span {
    std::size_t first, end;
};

/// The values that commas part, from `at` up to the closing bracket or the end of the text.
std::vector<Span> items_from(const std::string& text, std::size_t at) {
    std::vector<Span> items;
    bool is_open = false;
    for (int depth = 0; at < text.size();) {
        const char letter = text[at];
        const std::size_t first = at;
        const bool is_quote = letter == '"' || letter == '\'';
        at = letter == '#' ? text.find('\n', at)
                           : at + (is_quote ? string_length(std::string_view(text).substr(at)) : 1);
        if (std::string_view("# \t\r\n").find(letter) != std::string_view::npos) continue;
        depth += letter == '[' || letter == '{' ? 1 : letter == ']' || letter == '}' ? -1 : 0;
        if (depth < 0) break;
        if (depth == 0 && letter == ',') {
            is_open = false;
        } else if (std::exchange(is_open, true)) {
            items.back().end = at;
        } else {
            items.push_back({first, at});
        }
    }
    return items;
}

Json value_spelled(const std::string& text) {
    return parsed("value = " + text).value_or(Json::object()).value("value", Json());
}

std::string respelled(const std::string& text, const Json& wanted);

/// Follows a change of items, the loss of one, or new ones at the end.
std::string respelled_list(std::string text, const Json& old, const Json& wanted) {
    const std::vector<Span> items = items_from(text, 1);
    if (wanted.size() + 1 == old.size()) {
        const auto lost = std::mismatch(wanted.begin(), wanted.end(), old.begin()).first - wanted.begin();
        const std::size_t next = text.find_first_not_of(" \t", items[lost].end);
        const std::size_t end = text[next] == ',' ? text.find_first_not_of(" \t", next + 1) : next;
        text.erase(items[lost].first, end - items[lost].first);
        return text;
    }
    if (wanted.size() < old.size() || old.empty()) return inline_toml(wanted);
    for (std::size_t i = wanted.size(); i-- > old.size();) {
        const std::size_t line = text.rfind('\n', items.back().first);
        const std::size_t end = text.find_last_not_of(" \t", text.size() - 2) + 1;
        if (line == std::string::npos || text[end - 1] != '\n') {
            text.insert(items.back().end, ", " + inline_toml(wanted[i]));
            continue;
        }
        // On a line of its own, so that the last item keeps its comment.
        const std::string indent = text.substr(line + 1, text.find_first_not_of(" \t", line + 1) - line - 1);
        text.insert(text.find('\n', items.back().end) + 1, indent + inline_toml(wanted[i]) + ",\n");
        if (text[text.find_first_not_of(" \t", items.back().end)] != ',') text.insert(items.back().end, ",");
    }
    for (std::size_t i = items.size(); i-- > 0;) {
        if (old[i] == wanted[i]) continue;
        const std::size_t length = items[i].end - items[i].first;
        text.replace(items[i].first, length, respelled(text.substr(items[i].first, length), wanted[i]));
    }
    return text;
}

std::string respelled_table(const std::string& text, const Json& old, const Json& wanted) {
    std::string entries;
    const auto add = [&](const std::string& entry) { entries += (entries.empty() ? "" : ", ") + entry; };
    for (const auto [first, end] : items_from(text, 1)) {
        const std::string entry = text.substr(first, end - first);
        const std::size_t equals = find_unquoted(entry, '=', "= 0");
        const Json keys = parsed(entry.substr(0, equals) + "= 0").value_or(Json());
        Json::json_pointer place;
        for (const Json* rest = &keys; rest->is_object(); rest = &rest->front()) place /= rest->begin().key();
        const std::size_t value = entry.find_first_not_of(" \t", equals + 1);
        if (wanted.contains(place)) add(entry.substr(0, value) + respelled(entry.substr(value), wanted[place]));
    }
    for (const auto& [key, value] : wanted.items()) {
        if (!old.contains(key)) add(spelled(key) + " = " + inline_toml(value));
    }
    return entries.empty() ? "{}" : "{ " + entries + " }";
}

/// The text of a value, changed as little as will make it `wanted`, so that the comments inside it stay.
std::string respelled(const std::string& text, const Json& wanted) {
    const Json old = value_spelled(text);
    if (old == wanted) return text;
    if (!old.is_structured() || old.type() != wanted.type()) return inline_toml(wanted);
    std::string changed = old.is_array() ? respelled_list(text, old, wanted) : respelled_table(text, old, wanted);
    return Json::diff(value_spelled(changed), wanted).empty() ? changed : inline_toml(wanted);
}

void reassign(std::string& text, const Json& value) {
    const auto [first, end] = items_from(text, find_unquoted(text, '=', "= 0") + 1).front();
    text.replace(first, end - first, respelled(text.substr(first, end - first), value));
}

/// Just past the last statement that `counts`, or else past the comments that open the case.
template <class Counts> Statements::iterator after_last(Statements& statements, const Counts& counts) {
    const auto last = std::find_if(statements.rbegin(), statements.rend(), [&](const Statement& statement) {
        return statement.kind != Kind::filler && counts(statement);
    });
    if (last != statements.rend()) return last.base();
    return std::ranges::find_if(statements, [](const Statement& line) { return !line.text.starts_with('#'); });
}

/// Writes the value that `wanted` has at a path, of which the statements have all but the last step.
void add_missing(Statements& statements, const Json& wanted, const Steps& path) {
    const Json& value = wanted.at(pointer_of(path));
    const Steps parent(path.begin(), path.end() - 1);
    Steps table;  // the innermost header above the path
    for (const Statement& statement : statements) {
        if (statement.kind == Kind::header && leads_to(statement.path, path) && statement.path.size() > table.size())
            table = statement.path;
    }
    const bool is_item = wanted.at(pointer_of(parent)).is_array();
    const bool is_list = value.is_array() && !value.empty() && value[0].is_object();
    if (!is_item && !(table.empty() && (value.is_object() || is_list))) {
        const std::string line = dotted(wanted, path, table.size()) + " = " + inline_toml(value) + "\n";
        Steps current;
        auto place = after_last(statements, [](const Statement&) { return false; });
        for (auto statement = statements.begin(); statement != statements.end(); ++statement) {
            if (statement->kind == Kind::header) current = statement->path;
            if (statement->kind != Kind::filler && current == table) place = statement + 1;
        }
        statements.insert(place, {Kind::assignment, path, line});
        return;
    }
    std::string text;
    for (const Json& item : is_list ? value : Json::array({value})) {
        const std::string name = dotted(wanted, path, 0);
        text += is_item || is_list ? "\n[[" + name + "]]\n" : "\n[" + name + "]\n";
        for (const auto& [key, inner] : item.items()) text += spelled(key) + " = " + inline_toml(inner) + "\n";
    }
    const auto is_sibling = [&](const Statement& statement) { return leads_to(parent, statement.path); };
    statements.insert(is_item ? after_last(statements, is_sibling) : statements.end(), {Kind::header, path, text});
}

/// The text with only the statements at the path written anew.
std::string patched(const std::string& toml, const Json& wanted, Steps path, bool removes) {
    Statements statements = statements_of(toml);
    for (Statement& statement : statements) {
        if (statement.kind != Kind::assignment || !leads_to(statement.path, path)) continue;
        if (removes && statement.path == path) break;
        reassign(statement.text, wanted.at(pointer_of(statement.path)));
        return joined(statements);
    }
    std::erase_if(statements, [&](const Statement& statement) { return leads_to(path, statement.path); });
    const Json rest = parsed(joined(statements)).value_or(Json());
    if (removes) path.pop_back();  // which may have been its table's only mention
    while (path.size() > 1 && !rest.contains(pointer_of(path).parent_pointer())) path.pop_back();
    if (!path.empty() && !rest.contains(pointer_of(path))) add_missing(statements, wanted, path);
    return joined(statements);
}

std::string with_edit(const std::string& toml, const Json& edit) {
    Json wanted = Document(toml, "case.toml").root();
    const bool removes = !edit.contains("value");
    Steps path;
    Json* parent = nullptr;
    Json* place = &wanted;
    for (const Json& step : edit.at("path")) {
        path.push_back(step.is_string() ? step.get<std::string>() : step.dump());
        if (removes && !wanted.contains(pointer_of(path))) return toml;
        if (!step.is_string() && step > place->size()) throw InputError("that list has no item {}.", path.back());
        parent = std::exchange(place, step.is_string() ? &(*place)[path.back()] : &(*place)[step.get<std::size_t>()]);
    }
    if (parent == nullptr) throw InputError("an edit needs a key.");
    if (!removes) {
        *place = edit["value"];
    } else if (parent->is_array()) {
        parent->erase(std::stoul(path.back()));
    } else {
        parent->erase(path.back());
    }
    // TOML has more ways to spell a tree than are worth patching. For the rare ones, the layout is given up.
    std::string text = patched(toml, wanted, path, removes);
    const std::optional<Json> result = parsed(text);
    return result && Json::diff(*result, wanted).empty() ? text : to_toml(wanted);
}

void collect_edits(const Json& old, const Json& wanted, const Json& path, Json& edits) {
    if (old == wanted) return;
    if (!old.is_structured() || old.type() != wanted.type() || (old.is_array() && old.size() != wanted.size())) {
        edits.push_back({{"path", path}, {"value", wanted}});
        return;
    }
    const auto below = [&](const Json& step) {
        Json longer = path;
        longer.push_back(step);
        return longer;
    };
    if (old.is_array()) {
        for (std::size_t i = 0; i < old.size(); ++i) collect_edits(old[i], wanted[i], below(i), edits);
        return;
    }
    for (const auto& [key, value] : wanted.items()) collect_edits(old.value(key, Json()), value, below(key), edits);
    for (const auto& [key, value] : old.items()) {
        if (!wanted.contains(key)) edits.push_back({{"path", below(key)}});
    }
}

}  // namespace

std::string edited_into(const std::string& toml, const Json& wanted) {
    Json edits = Json::array();
    collect_edits(Document(toml, "case.toml").root(), wanted, Json::array(), edits);
    return edited(toml, edits);
}

std::string edited(std::string toml, const Json& edits) {
    for (const Json& edit : edits) toml = with_edit(toml, edit);
    return toml;
}

}  // namespace vivace
