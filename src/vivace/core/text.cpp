#include "vivace/core/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <numeric>
#include <vector>

namespace vivace {
namespace {

char lower(char c) { return static_cast<char>(std::tolower(static_cast<unsigned char>(c))); }

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            const std::size_t replaced = diagonal + (lower(letter) == lower(b[j - 1]) ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

/// The bytes of the UTF-8 character that `text` starts with, or 0 if it starts with none.
std::size_t character_length(std::string_view text) {
    const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
    const auto length = static_cast<std::size_t>(std::countl_one(byte(0)));
    if (length == 0) return 1;
    if (byte(0) < 0xC2 || byte(0) > 0xF4 || length > text.size()) return 0;
    std::uint32_t code = byte(0) & 0xFFU >> length;
    for (std::size_t i = 1; i < length; ++i) {
        if (byte(i) >> 6 != 2) return 0;
        code = code << 6 | (byte(i) & 0x3FU);
    }
    const bool is_shortest = length == 2 || code >= (length == 3 ? 0x800 : 0x10000);
    return is_shortest && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF) ? length : 0;
}

}  // namespace

std::string lowercase(std::string_view text) {
    std::string result(text);
    std::ranges::transform(result, result.begin(), lower);
    return result;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) { return std::ranges::equal(a, b, {}, lower, lower); }

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    const auto first = text.find_first_not_of(blanks);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from)) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return result.append(text);
}

template <class T> std::optional<T> parse_number(std::string_view text) {
    if (text.starts_with('+')) text.remove_prefix(1);
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
    return value;
}
template std::optional<double> parse_number(std::string_view);
template std::optional<std::int64_t> parse_number(std::string_view);

std::string listed(std::span<const std::string> words, std::string_view conjunction) {
    std::string text;
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (i > 0) text += i + 1 < words.size() ? ", " : fmt::format(" {} ", conjunction);
        text += words[i];
    }
    return text;
}

std::string suggestion(std::string_view word, std::span<const std::string> choices) {
    if (choices.empty()) return "there are none to choose from.";
    const auto distance = [&](const std::string& choice) { return edit_distance(word, choice); };
    const auto& nearest = *std::ranges::min_element(choices, {}, distance);
    if (distance(nearest) <= (word.size() + 2) / 3) return fmt::format("did you mean \"{}\"?", nearest);
    return fmt::format("choose from {}.", listed(choices));
}

std::string valid_utf8(std::string_view text) {
    constexpr std::string_view mark = "<not UTF-8>";
    std::string result;
    result.reserve(text.size());
    while (!text.empty()) {
        const std::size_t length = character_length(text);
        if (length > 0 || !result.ends_with(mark)) result += length > 0 ? text.substr(0, length) : mark;
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return result;
}

std::string excerpt(std::string_view text) {
    std::size_t end = 0;
    for (int letters = 0; letters < 40 && end < text.size(); ++letters)
        end += std::max<std::size_t>(character_length(text.substr(end)), 1);
    std::string result = valid_utf8(text.substr(0, end));
    std::ranges::replace_if(
        result, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
    return end < text.size() ? result + "..." : result;
}

std::string format_bytes(double bytes) {
    for (const char* unit : {"B", "kB", "MB", "GB", "TB"}) {
        if (bytes < 999.5) return fmt::format("{:.3g} {}", bytes, unit);
        bytes /= 1000;
    }
    return fmt::format("{:.3g} PB", bytes);
}

std::string format_seconds(double seconds) {
    if (seconds < 60) return fmt::format("{:.{}f} s", seconds, seconds < 10 ? 1 : 0);
    const auto whole = std::llround(seconds);
    if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
    return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

std::string format_point(const Vec3& point) {
    return fmt::format("({:.4g}, {:.4g}, {:.4g})", point[0], point[1], point[2]);
}

}  // namespace vivace
