#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "vivace/core/vec3.hpp"

namespace vivace {

std::string lowercase(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);
std::string_view trimmed(std::string_view text);
std::string replaced(std::string_view text, std::string_view from, std::string_view to);

/// The number, if `text` is one and nothing more. Defined for double and std::int64_t.
template <class T> std::optional<T> parse_number(std::string_view text);

/// "a, b or c"
std::string listed(std::span<const std::string> words, std::string_view conjunction = "or");

/// What to tell someone who wrote `word`: the nearest choice if one is close, or else all of them.
std::string suggestion(std::string_view word, std::span<const std::string> choices);

/// The text with "<not UTF-8>" in place of bytes in another encoding, so that a message which quotes it names the
/// cause.
std::string valid_utf8(std::string_view text);

/// A file's text, made short and printable for a message.
std::string excerpt(std::string_view text);

std::string format_bytes(double bytes);       ///< "1.5 GB"
std::string format_seconds(double seconds);   ///< "2 min 5 s"
std::string format_point(const Vec3& point);  ///< "(1, 0.5, 0)"

}  // namespace vivace
