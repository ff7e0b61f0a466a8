#include "vivace/core/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <numeric>
#include <vector>

#include "vivace/core/json.hpp"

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
    const std::string quoted = Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
    return replaced(Json::parse(quoted).get<std::string>(), "\uFFFD", "<not UTF-8>");
}

std::string excerpt(std::string_view text) {
    const auto starts_a_letter = [](unsigned char byte) { return byte >> 6 != 2; };
    constexpr std::size_t letters = 40;
    std::size_t end = 0;
    for (std::size_t begun = 0; end < std::min(text.size(), 4 * letters); ++end) {
        if (starts_a_letter(text[end]) && ++begun > letters) break;
    }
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
