#include "vivace/io/table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/core/units.hpp"
#include "vivace/io/files.hpp"

namespace vivace {
namespace {

using Row = TextTable::Row;

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from)) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return result.append(text);
}

/// The number, if the text is one with this decimal mark. Thousands may be grouped.
std::optional<double> read_number(std::string text, char mark) {
    const std::string separators{mark == '.' ? ',' : '.', ' ', '\''};
    const auto is_separator = [&](char c) { return separators.find(c) != std::string::npos; };
    if (const auto group = text.find_first_of(separators); group != std::string::npos) {
        const std::size_t first = text.find_first_not_of("+-");
        const std::size_t end = std::min(text.find_first_not_of("0123456789" + separators, first), text.size());
        if (group == first || group > first + 3 || text[first] == '0' || group > end || (end - group) % 4 != 0)
            return {};
        for (std::size_t i = group; i < text.size(); ++i) {
            if (is_separator(text[i]) != (i < end && (i - group) % 4 == 0)) return {};
        }
        std::erase_if(text, is_separator);
    }
    std::ranges::replace(text, mark, '.');
    return parse_number<double>(text);
}

bool is_number(const std::string& cell) { return read_number(cell, '.') || read_number(cell, ','); }

std::size_t numbers_in(const Row& row) { return std::ranges::count_if(row.cells, is_number); }

std::vector<std::string> cells_of(std::string_view line, char separator) {
    std::vector<std::string> cells(1);
    bool quoted = false;
    for (std::size_t i = 0; i < line.size(); ++i) {
        const bool separates = line[i] == separator || (separator == ' ' && line[i] == '\t');
        if (line[i] == '"' && quoted && line.substr(i + 1).starts_with('"')) {
            cells.back() += line[i++];
        } else if (line[i] == '"' && (quoted || trimmed(cells.back()).empty())) {
            quoted = !quoted;
        } else if (separates && !quoted) {
            cells.emplace_back();
        } else {
            cells.back() += line[i];
        }
    }
    for (std::string& cell : cells) cell = std::string(trimmed(cell));
    if (separator == ' ') std::erase(cells, "");
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    return cells;
}

/// A spreadsheet's #DIV/0! or #N/A is not one, or its row would vanish.
bool starts_comment(const std::string& cell) {
    constexpr std::array errors{"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"};
    return cell.starts_with('#') && std::ranges::count(errors, cell) == 0;
}

/// Up to `most` rows that hold something.
std::vector<Row> split_rows(std::string_view text, char separator, std::size_t most = std::string::npos) {
    std::vector<Row> rows;
    for (std::size_t line = 1; !text.empty() && rows.size() < most; ++line) {
        const std::size_t end = std::min(text.find('\n'), text.size());
        Row row{line, cells_of(text.substr(0, end), separator)};
        if (!row.cells.empty() && !starts_comment(row.cells[0])) rows.push_back(std::move(row));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return rows;
}

/// The one that cuts the most numbers out of the first rows.
char separator_of(std::string_view text, std::string_view candidates) {
    return std::ranges::max(candidates, {}, [&](char separator) {
        std::size_t numbers = 0;
        for (const Row& row : split_rows(text, separator, 300)) numbers += row.cells.size() > 1 ? numbers_in(row) : 0;
        return separator == '\t' || separator == ';' ? 2 * numbers : numbers;  // the others also occur inside numbers
    });
}

/// The first row that is shaped like most rows with numbers: as wide, and with its first number in their place.
std::vector<Row>::iterator first_data_row(std::vector<Row>& rows) {
    using Shape = std::pair<std::size_t, std::ptrdiff_t>;
    const auto shape_of = [](const Row& row) {
        return Shape{row.cells.size(), std::ranges::find_if(row.cells, is_number) - row.cells.begin()};
    };
    std::map<Shape, std::size_t> counts;
    for (const Row& row : rows) counts[shape_of(row)] += numbers_in(row);
    if (counts.empty()) return rows.end();
    const auto [usual, numbers] = *std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
    auto first = std::ranges::find_if(rows, [&, usual = usual, numbers = numbers](const Row& row) {
        const std::size_t own = numbers_in(row);
        const bool only_numbers = own > 1 && own == row.cells.size();
        return numbers > 0 && (only_numbers || shape_of(row) == usual);
    });
    // So is a row before it that only has a remark more or less.
    const auto is_alike = [&](const Row& row) {
        return shape_of(row).second == shape_of(*first).second && numbers_in(row) == numbers_in(*first);
    };
    while (first != rows.end() && first != rows.begin() && numbers_in(*first) > 1 && is_alike(first[-1])) --first;
    // A row with some numbers, between a header and the data, is data with a bad cell.
    const auto is_as_wide = [&](const Row& row) { return row.cells.size() == first->cells.size(); };
    const bool damaged = first != rows.end() && first - rows.begin() >= 2 && is_as_wide(first[-1]) &&
                         numbers_in(first[-1]) > 0 && is_as_wide(first[-2]) && numbers_in(first[-2]) == 0;
    return damaged ? first - 1 : first;
}

std::string without_brackets(const std::string& cell) {
    const bool bracketed = cell.size() > 1 && (cell.front() == '(' || cell.front() == '[');
    return bracketed ? cell.substr(1, cell.size() - 2) : cell;
}

bool holds_only_units(const Row& row) {
    return std::ranges::all_of(row.cells, [](const std::string& cell) {
        if (cell.empty() || cell == "-" || cell == "a.u." || without_brackets(cell) != cell) return true;
        try {
            return !is_number(cell) && !parse_quantity("1 " + cell).unit.empty();
        } catch (const InputError&) {
            return false;
        }
    });
}

/// The names above the data. A row of units between them joins the names, as in "time (h)".
std::vector<std::string> header_of(std::span<const Row> above, std::size_t width) {
    if (above.empty()) return {};
    const Row& last = above.back();
    const Row& before = above[above.size() - std::min<std::size_t>(above.size(), 2)];
    if (&before == &last || width < 2 || before.cells.size() < width || !holds_only_units(last))
        return last.cells.size() >= width ? last.cells : std::vector<std::string>();
    std::vector<std::string> names = before.cells;
    for (std::size_t i = 0; i < std::min(names.size(), last.cells.size()); ++i) {
        const std::string unit = without_brackets(last.cells[i]);
        if (!unit.empty() && unit != "-") names[i] += " (" + unit + ")";
    }
    return names;
}

/// The mark that more cells need, or 0.
char decimal_mark_of(const std::vector<Row>& rows) {
    std::ptrdiff_t lead = 0;
    bool told = false;
    for (const Row& row : rows) {
        for (const std::string& cell : row.cells) {
            lead += (read_number(cell, '.') ? 1 : 0) - (read_number(cell, ',') ? 1 : 0);
            told = told || lead != 0;
        }
    }
    return lead < 0 ? ',' : told ? '.' : '\0';
}

}  // namespace

TextTable::TextTable(const std::filesystem::path& file, Shape shape) : file_(file.string()) {
    std::string text = read_file(file);
    using namespace std::string_view_literals;
    text.resize(std::min({text.find("\n\0\r"sv), text.find("\n\0\n"sv), text.size()}));  // Zeiss's footer follows
    if (text.find('\0') != std::string::npos)
        throw InputError("{} is not a table in plain text. Save it as CSV or tab-separated text, in UTF-8.", file_);
    using Change = std::pair<std::string_view, std::string_view>;
    for (const auto& [from, to] : {Change{"\uFEFF", ""}, Change{"\r\n", "\n"}, Change{"\r", "\n"},
                                   Change{"\u2212", "-"}, Change{"\u00A0", " "}, Change{"\u202F", " "}}) {
        text = replaced(text, from, to);
    }
    if (shape == Shape::ragged) {
        rows_ = split_rows(text, separator_of(text, "\t;,|"));  // its words may hold blanks
        std::erase_if(rows_, [](const Row& row) { return row.cells[0].starts_with("//"); });
        if (rows_.empty()) return;
    } else {
        const char separator = separator_of(text, "\t;,| ");
        rows_ = split_rows(text, separator);
        by_semicolons_ = separator == ';';
        const auto first = first_data_row(rows_);
        if (first == rows_.end()) throw InputError("{} holds no rows of numbers.", file_);
        if (first != rows_.begin() && first[-1].cells.size() == 1 && first[-1].cells[0].find('"') != std::string::npos)
            first[-1].cells = cells_of(first[-1].cells[0], separator);  // a header that was quoted again as a whole
        names_ = header_of({rows_.begin(), first}, first->cells.size());
        rows_.erase(rows_.begin(), first);
    }

    for (const Row& row : rows_) columns_ = std::max(columns_, row.cells.size());
    for (Row& row : rows_) row.cells.resize(columns_);
    if (!names_.empty()) names_.resize(columns_);
    while (std::ranges::all_of(rows_, [](const Row& row) { return row.cells[0].empty(); })) {  // a margin
        for (Row& row : rows_) row.cells.erase(row.cells.begin());
        if (!names_.empty()) names_.erase(names_.begin());
        --columns_;
    }
    decimal_mark_ = decimal_mark_of(rows_);
}

std::size_t TextTable::column(std::string_view name) const {
    const auto matches = [&](const std::string& other) { return equal_ignoring_case(other, trimmed(name)); };
    const auto count = std::ranges::count_if(names_, matches);
    if (count == 0) throw InputError("{} has no column \"{}\"; {}", file_, name, suggestion(name, names_));
    if (count > 1) throw InputError("{} has {} columns named \"{}\".", file_, count, name);
    return std::ranges::find_if(names_, matches) - names_.begin();
}

double TextTable::number(std::size_t row, std::size_t column) const {
    const std::string& cell = text(row, column);
    if (cell.empty()) throw InputError("{}: column {} is empty.", where(row), column + 1);
    const std::optional<double> value = read_number(cell, decimal_mark_ == ',' ? ',' : '.');
    if (!value && is_number(cell))
        throw InputError("{}: \"{}\" has another decimal mark than the rest of the file.", where(row), excerpt(cell));
    if (!value || !std::isfinite(*value)) throw InputError("{}: \"{}\" is not a number.", where(row), excerpt(cell));
    if (decimal_mark_ == 0 && cell.find(',') != std::string::npos) {
        throw InputError("{}: the comma in \"{}\" may mark decimals or thousands. Save the file with decimal points.",
                         where(row), excerpt(cell));
    }
    if (decimal_mark_ == 0 && by_semicolons_ && cell.find('.') != std::string::npos) {
        throw InputError(
            "{}: beside semicolons, the point in \"{}\" may mark decimals or thousands. Save the file without "
            "thousands separators, or with commas between its columns.",
            where(row), excerpt(cell));
    }
    return *value;
}

std::string TextTable::where(std::size_t row) const { return fmt::format("{}:{}", file_, rows_[row].line); }

}  // namespace vivace
