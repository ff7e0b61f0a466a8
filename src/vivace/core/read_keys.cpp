#include "vivace/core/read_keys.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "vivace/core/error.hpp"
#include "vivace/core/read_quantity.hpp"
#include "vivace/core/text.hpp"

namespace vivace {
namespace {

[[noreturn]] void raise_all(const std::vector<std::string>& messages) {
    std::string text;
    for (const std::string& message : messages) text += (text.empty() ? "" : "\n") + message;
    throw InputError("{}", text);
}

// These throw InputError with the end of a sentence that the reader starts with the key and its value.

template <class Integer> Integer to_integer(const Json& value, const Key& key) {
    if (!value.is_number() || value.get<double>() != std::round(value.get<double>())) {
        throw InputError("must be a whole number.");
    }
    check_bounds(value.get<double>(), key);
    if (std::abs(value.get<double>()) >= -static_cast<double>(std::numeric_limits<Integer>::min())) {
        throw InputError("is too large.");
    }
    return value.get<Integer>();
}

std::string to_text(const Json& value) {
    if (value.is_number_integer()) return value.dump();
    if (!value.is_string()) throw InputError("must be text in quotes.");
    return value.get<std::string>();
}

std::size_t to_choice(const Json& value, const Key& key) {
    const std::string word = to_text(value);
    for (std::size_t i = 0; i < key.words.size(); ++i) {
        if (equal_ignoring_case(trimmed(word), key.words[i])) return i;
    }
    throw InputError("is not known; {}", suggestion(word, key.words));
}

class Reader {
public:
    explicit Reader(const Document& document) : document_(document) {}

    std::vector<std::string> messages;
    std::vector<std::filesystem::path> inputs;

    void read(const Json& value, const Slot& slot, const Key& key, const std::string& path) {
        try {
            std::visit(Overloaded{[&](bool* flag) {
                                      if (!value.is_boolean())
                                          throw InputError("must be true or false, without quotes.");
                                      *flag = value.get<bool>();
                                  },
                                  [&](int* integer) { *integer = to_integer<int>(value, key); },
                                  [&](std::int64_t* integer) { *integer = to_integer<std::int64_t>(value, key); },
                                  [&](double* real) { *real = to_quantity(value, key).value; },
                                  [&](Quantity* quantity) { *quantity = to_quantity(value, key); },
                                  [&](std::string* text) {
                                      *text = key.words.empty() ? to_text(value) : key.words[to_choice(value, key)];
                                  },
                                  [&](std::filesystem::path* file) { *file = to_input(value, path); },
                                  [&](const Slot::Choice& choice) { choice.set(to_choice(value, key)); },
                                  [&](const Slot::Optional& optional) {
                                      const bool left_open =
                                          value == "auto" && key.words == std::vector<std::string>{"auto"};
                                      if (!left_open) read(value, optional.value(), key, path);
                                  },
                                  [&](const Slot::Table& table) { read_table(value, table, key, path); },
                                  [&](const Slot::List& list) { read_list(value, list, key, path); }},
                       slot.place);
        } catch (const InputError& error) {
            const std::string shown = value.dump(-1, ' ', false, Json::error_handler_t::replace);
            const bool quotable = value.is_primitive() && shown != "null";
            note(path, fmt::format("{}{} {}", path, quotable ? " = " + shown : "", error.what()));
        }
    }

private:
    void note(const std::string& path, const std::string& message) {
        messages.push_back(document_.where(path) + ": " + message);
    }

    std::filesystem::path to_input(const Json& value, const std::string& path) {
        const std::filesystem::path given = to_text(value);
        const std::filesystem::path file = document_.locate(given);
        std::error_code unreadable;
        // A shell completes names in the working folder, so whoever typed this one may have meant that file.
        if (document_.where(path) == Document::command_line && std::filesystem::exists(given, unreadable) &&
            !std::filesystem::equivalent(given, file, unreadable)) {
            throw InputError(
                "is ambiguous. Paths are relative to the case file, so it names {}; but the working folder has {}. "
                "Give the whole path of the one that you mean.",
                file.string(), absolute(given).lexically_normal().string());
        }
        if (!std::filesystem::exists(file, unreadable)) {
            throw InputError("names {}, which does not exist. Paths are relative to the case file.", file.string());
        }
        return inputs.emplace_back(file);
    }

    void read_table(const Json& value, const Slot::Table& table, const Key& key, const std::string& path) {
        const Keys keys(table);
        std::vector<std::string> names;
        for (const Key& inner : keys) names.push_back(inner.name);
        const bool is_short = !value.is_object();
        if (is_short && key.short_for.empty()) throw InputError("must be a table of {}.", listed(names, "and"));

        const std::size_t before = messages.size();
        const Json given = is_short ? Json{{key.short_for, value}} : value;
        for (const auto& [name, unused] : given.items()) {
            if (std::ranges::find(names, name) != names.end()) continue;
            const std::string inner = key_path(path, name);
            note(inner, fmt::format("{} is not a known key; {}", inner, suggestion(name, names)));
        }
        const bool misspelled = messages.size() > before;  // which would explain a missing key
        for (const Key& inner : keys) {
            const std::string inner_path = key_path(path, inner.name);
            if (given.contains(inner.name)) {
                read(given[inner.name], inner.slot, inner, is_short ? path : inner_path);
            } else if (inner.is_required) {
                if (!misspelled) note(inner_path, fmt::format("{} is missing. {}", inner_path, inner.doc));
            } else if (std::holds_alternative<Slot::Table>(inner.slot.place) && !misspelled) {
                read(Json::object(), inner.slot, inner, inner_path);
            }
        }
        if (messages.size() > before) return;
        Problems problems(document_, path);
        table.check(problems);
        messages.insert(messages.end(), problems.messages().begin(), problems.messages().end());
    }

    void read_list(const Json& value, const Slot::List& list, const Key& key, const std::string& path) {
        if (list.name && !value.is_object()) throw InputError("must be a table of names and their values.");
        if (!list.name && !value.is_array()) {
            if (!key.takes_single || !list.reset) {
                throw InputError("must be a list{}.", value.is_object()
                                                          ? fmt::format("; write [[{}]] above each item", key.name)
                                                          : " in [ ]");
            }
            list.reset(1);
            return read(value, list.item(0), key, path);
        }
        if (list.reset) list.reset(value.size());
        if (value.size() != list.size()) throw InputError("must list {} values, not {}.", list.size(), value.size());
        std::size_t i = 0;
        for (const auto& [name, item] : value.items()) {
            if (list.name) list.name(i) = name;
            read(item, list.item(i), key, list.name ? key_path(path, name) : fmt::format("{}[{}]", path, i));
            ++i;
        }
    }

    const Document& document_;
};

}  // namespace

void Problems::add_text(std::string_view key, const std::string& message) {
    const std::string path = key_path(table_, key);
    messages_.push_back(fmt::format("{}: {} {}", document_->where(path), path.empty() ? "the case" : path, message));
}

void Problems::raise() const {
    if (!messages_.empty()) raise_all(messages_);
}

std::vector<std::filesystem::path> read_keys(const Document& document, const Slot& parameters) {
    Reader reader(document);
    reader.read(document.root(), parameters, Key{}, "");
    if (!reader.messages.empty()) raise_all(reader.messages);
    return reader.inputs;
}

}  // namespace vivace
