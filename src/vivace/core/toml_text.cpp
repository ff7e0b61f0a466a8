#include "vivace/core/toml_text.hpp"

#include <algorithm>

#include "vivace/core/error.hpp"
#include "vivace/core/limits.hpp"
#include "vivace/core/text.hpp"

namespace vivace {

std::size_t string_length(std::string_view text) {
    const char mark = text[0];
    const std::string_view quotes = text.substr(0, text.starts_with(std::string(3, mark)) ? 3 : 1);
    std::size_t at = quotes.size();
    while (at < text.size() && !text.substr(at).starts_with(quotes)) at += mark == '"' && text[at] == '\\' ? 2 : 1;
    // A long string may end in quotes of its own.
    return std::min(quotes.size() == 3 ? text.find_first_not_of(mark, at) : at + 1, text.size());
}

void check_toml_size(std::string_view toml) {
    if (toml.size() > limits::toml_bytes) {
        throw InputError("it is larger than the {} that a TOML file may have. Long lists belong in files of their own.",
                         format_bytes(limits::toml_bytes));
    }
    std::size_t dots = 0;  // since the start of this key or value
    std::size_t keys = 0;
    std::size_t commas = 0;
    while (!toml.empty()) {
        const char letter = toml[0];
        keys += letter == '=' ? 1 + dots : letter == '[' ? 1 : 0;
        commas += letter == ',' ? 1 : 0;
        dots = letter == '.' ? dots + 1 : letter == ',' || letter == '=' || letter == '\n' ? 0 : dots;
        if (dots > limits::nesting) throw InputError("a key is nested more than {} deep.", limits::nesting);
        if (keys > limits::toml_keys) throw InputError("it has more than {} keys and lists.", limits::toml_keys);
        if (commas > limits::toml_values) throw InputError("it has more than {} values.", limits::toml_values);
        toml.remove_prefix(letter == '#'                     ? std::min(toml.find('\n'), toml.size())
                           : letter == '"' || letter == '\'' ? string_length(toml)
                                                             : 1);
    }
}

std::string toml_advice(std::string_view toml, std::size_t line, std::string_view description) {
    if (toml.starts_with("\xFF\xFE") || toml.starts_with("\xFE\xFF") ||
        lowercase(description).find("utf-8") != std::string::npos)
        return "Save it as UTF-8.";
    if (toml.find('\r') < toml.size() && toml.find('\n') == std::string_view::npos)
        return "Its lines end in CR alone; save it with LF or CRLF.";
    for (; line > 1 && !toml.empty(); --line) toml.remove_prefix(std::min(toml.find('\n'), toml.size() - 1) + 1);
    const std::string_view text = toml.substr(0, toml.find_first_of("#\n"));
    const auto holds = [&](std::initializer_list<std::string_view> marks) {
        return std::ranges::any_of(marks, [&](std::string_view mark) { return text.find(mark) < text.size(); });
    };
    if (holds({"\u201C", "\u201D", "\u201E", "\u2018", "\u2019"})) return "It has curly quotes; type straight ones.";
    if (holds({"\u2212", "\u2013", "\u00A0", "\u200B"}))
        return "It has a typographic minus, dash or space, as from a web page; type it again.";
    if (holds({"\\"})) return "Write paths with /, since \\ starts an escape in double quotes.";
    if (holds({"True", "TRUE", "False", "FALSE"})) return "Write true and false in lower case.";
    if (holds({","}) && !holds({"[", "{", "\"", "'"}))
        return "Write a number with a decimal point and no separators, and a list in [ ].";
    return "Text and numbers with units go in quotes, as in end = \"2 s\", and comments start with #.";
}

}  // namespace vivace
