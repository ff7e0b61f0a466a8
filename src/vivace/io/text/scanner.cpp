#include "vivace/io/text/scanner.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/files.hpp"

namespace vivace {
namespace {

bool separates(char c) { return c == ' ' || c == '\t' || c == ',' || c == ';' || c == '"' || c == '\x1a'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// A comma between digits, in a row whose numbers are separated by something else.
bool has_comma_in_number(std::string_view row) {
    if (row.find(',') == std::string_view::npos) return false;
    bool inside = false;
    bool otherwise_separated = false;
    for (std::size_t i = 1; i + 1 < row.size(); ++i) {
        if (!is_digit(row[i - 1])) continue;
        inside = inside || (row[i] == ',' && is_digit(row[i + 1]));
        otherwise_separated = otherwise_separated || (row[i] != ',' && separates(row[i]));
    }
    return inside && otherwise_separated;
}

template <class T> double as(const char* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return static_cast<double>(value);
}

}  // namespace

Scanner::Scanner(std::filesystem::path file) : file_(std::move(file)), content_(read_file(file_)), rest_(content_) {
    if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
    if (rest_.starts_with("\xFF\xFE") || rest_.starts_with("\xFE\xFF")) fail("this is UTF-16 text; save it as UTF-8.");
}

std::string_view Scanner::next_line() {
    const auto end = static_cast<std::size_t>(
        std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; }) - rest_.begin());
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(std::min(rest_.size(), end + (rest_.substr(end).starts_with("\r\n") ? 2 : 1)));
    row_ = {};
    ++line_;
    return text;
}

bool Scanner::next_row() {
    while (!rest_.empty()) {
        const std::string_view text = next_line();
        row_ = text.substr(0, text.find('#'));
        if (has_comma_in_number(trimmed(row_)))
            fail("a number has a comma in it; write a decimal point, and no thousands separator.");
        if (!at_row_end()) return true;
    }
    return false;
}

bool Scanner::next_row_with_name() {
    for (row_ = {}; at_row_end() && !rest_.empty();) row_ = next_line();
    return !at_row_end();
}

bool Scanner::at_row_end() {
    while (!row_.empty() && separates(row_.front())) row_.remove_prefix(1);
    return row_.empty();
}

void Scanner::end_row(std::string_view what) {
    if (!at_row_end()) fail("expected only {} in this row, but \"{}\" follows.", what, excerpt(row_));
}

std::string_view Scanner::rest_of_row() {
    while (!at_row_end() && separates(row_.back())) row_.remove_suffix(1);
    return std::exchange(row_, {});
}

std::string_view Scanner::word(std::string_view what) {
    if (at_row_end()) fail("expected {}, but the {} ends.", what, rest_.empty() ? "file" : "row");
    const std::string_view text = row_.substr(0, std::ranges::find_if(row_, separates) - row_.begin());
    row_.remove_prefix(text.size());
    return text;
}

double Scanner::number(std::string_view what) {
    const std::string_view text = word(what);
    const auto value = parse_number<double>(text);
    if (!value || !std::isfinite(*value)) fail("expected {}, but found \"{}\".", what, excerpt(text));
    return *value;
}

std::int64_t Scanner::integer(std::string_view what) {
    const double value = number(what);  // numpy writes integers as 1.0e+03
    if (value != std::floor(value) || std::abs(value) > 0x1p53)
        fail("expected {}, a whole number, but found {}.", what, value);
    return static_cast<std::int64_t>(value);
}

std::size_t Scanner::count(std::string_view things) {
    return checked_count(integer(fmt::format("the number of {}", things)), things);
}

std::size_t Scanner::checked_count(std::int64_t count, std::string_view things) const {
    if (count < 0 || count > std::ssize(rest_) + std::ssize(row_))
        fail("{} {} are announced, which the file is too short to hold.", count, things);
    return static_cast<std::size_t>(count);
}

Scanner& Scanner::flowing() {
    if (at_row_end()) next_row();
    return *this;
}

std::string_view Scanner::bytes(std::size_t size) {
    past_binary_ = true;
    if (size > rest_.size()) fail("the file ends in the middle of its binary data.");
    const std::string_view data = rest_.substr(0, size);
    rest_.remove_prefix(size);
    row_ = {};
    return data;
}

void Scanner::fail_with(const std::string& message) const {
    throw InputError("{}{}: {}", file_.string(), past_binary_ || line_ == 0 ? "" : fmt::format(":{}", line_), message);
}

double decode_number(const char* bytes, NumberType type, bool big_endian) {
    std::array<char, 8> word{};
    for (std::size_t i = 0; i < word.size() && i < type.bytes; ++i)
        word[i] = bytes[big_endian ? type.bytes - 1 - i : i];
    if (type.kind == NumberType::Kind::real) return type.bytes == 4 ? as<float>(word.data()) : as<double>(word.data());
    const bool negative = type.kind == NumberType::Kind::integer && word[type.bytes - 1] < 0;
    if (!negative) return as<std::uint64_t>(word.data());
    std::fill(word.begin() + type.bytes, word.end(), -1);
    return as<std::int64_t>(word.data());
}

}  // namespace vivace
