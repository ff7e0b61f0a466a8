#pragma once

// What is checked in TOML's text before toml++ parses it, and what is said when that fails.

#include <string>
#include <string_view>

namespace vivace {

/// The length of the string that `text` starts with, in any of TOML's four kinds of quotes.
std::size_t string_length(std::string_view text);

/// Throws InputError, without the file's name, for text past the limits. toml++ bounds the nesting of brackets but not
/// that of dotted keys, which overflows its stack, and its time grows with the square of the number of tables.
void check_toml_size(std::string_view toml);

/// A sentence on the likely cause of a syntax error in that line.
std::string toml_advice(std::string_view toml, std::size_t line, std::string_view description);

}  // namespace vivace
