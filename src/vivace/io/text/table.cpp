#include "vivace/io/text/table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "vivace/core/error.hpp"
#include "vivace/core/limits.hpp"
#include "vivace/core/text.hpp"
#include "vivace/core/units.hpp"
#include "vivace/io/files.hpp"
#include "vivace/io/text/table_rows.hpp"

namespace vivace {
namespace {

using Row = TextTable::Row;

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

/// The one that cuts the most numbers out of the first rows, or that trails a single column.
char separator_of(std::string_view text, TextTable::Shape shape) {
    return std::ranges::max(std::string_view("\t;,| "), {}, [&](char separator) {
        std::size_t numbers = 0;
        for (const Row& row : split_rows(text.substr(0, 2 * limits::row_bytes), separator, 300))
            numbers += row.cells.size() > 1 ? numbers_in(row) : 0;
        if (separator == '\t' || separator == ';') numbers *= 2;  // the others also occur inside numbers
        if (separator == ' ' && shape == TextTable::Shape::ragged)
            numbers = std::min<std::size_t>(numbers, 1);  // words may hold blanks, so any other separator wins
        return std::pair{numbers, trimmed(text).ends_with(separator)};
    });
}

/// The first row that is shaped like most rows with numbers: as wide, and with its first number in their place.
std::vector<Row>::iterator first_usual_row(std::vector<Row>& rows) {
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
    return first;
}

std::string without_brackets(const std::string& cell) {
    const bool bracketed = cell.size() > 1 && (cell.front() == '(' || cell.front() == '[');
    return bracketed ? cell.substr(1, cell.size() - 2) : cell;
}

bool is_marked_as_unit(const std::string& cell) { return cell == "-" || without_brackets(cell) != cell; }

bool holds_only_units(const Row& row) {
    return std::ranges::all_of(row.cells, [](const std::string& cell) {
        if (cell.empty() || cell == "a.u." || is_marked_as_unit(cell)) return true;
        try {
            return cell.size() < 100 && !is_number(cell) && !parse_quantity("1 " + cell).unit.empty();
        } catch (const InputError&) {
            return false;
        }
    });
}

/// "time" over "h" is "time (h)".
std::vector<std::string> with_units(std::vector<std::string> names, const std::vector<std::string>& units) {
    for (std::size_t i = 0; i < std::min(names.size(), units.size()); ++i) {
        const std::string unit = without_brackets(units[i]);
        const bool is_named = names[i].ends_with("(" + unit + ")") || names[i].ends_with("[" + unit + "]");
        if (!unit.empty() && unit != "-" && !is_named) names[i] += " (" + unit + ")";
    }
    return names;
}

/// The names above the data. A row of units between them joins the names, as in "time (h)".
std::vector<std::string> header_of(std::span<const Row> above, std::size_t width) {
    if (above.empty()) return {};
    const Row& last = above.back();
    const Row& before = above[above.size() - std::min<std::size_t>(above.size(), 2)];
    // Above a single column, a bare "V" may as well be a name under a title.
    const bool may_be_a_name = width < 2 && !is_marked_as_unit(last.cells[0]);
    if (&before == &last || may_be_a_name || before.cells.size() < width || !holds_only_units(last))
        return last.cells.size() >= width ? last.cells : std::vector<std::string>();
    return with_units(before.cells, last.cells);
}

/// All rows with numbers under a header are data, whatever cells they lack.
std::vector<Row>::iterator first_data_row(std::vector<Row>& rows) {
    const auto usual = first_usual_row(rows);
    if (usual == rows.end()) return usual;
    auto first = usual;
    while (first != rows.begin() && numbers_in(first[-1]) > 0) --first;
    return header_of({rows.begin(), first}, usual->cells.size()).empty() ? usual : first;
}

/// What a message adds to the file's name if these cells were saved in another encoding.
const char* encoding_advice(const std::vector<std::string>& cells) {
    const auto is_foreign = [](const std::string& cell) { return cell.find("<not UTF-8>") != std::string::npos; };
    return std::ranges::any_of(cells, is_foreign) ? " (save this file as UTF-8)" : "";
}

/// Whether the last row is a spreadsheet's sum or mean of those above: a label that they lack, and then only numbers.
bool ends_in_summary(const std::vector<Row>& rows) {
    constexpr std::array labels{"total", "totals", "grand total", "sum", "mean", "average"};
    if (rows.size() < 2) return false;
    const std::vector<std::string>& last = rows.back().cells;
    const auto is_figure = [](const std::string& cell) { return cell.empty() || is_number(cell); };
    return std::ranges::count(labels, lowercase(replaced(last[0], ":", ""))) > 0 &&
           std::all_of(last.begin() + 1, last.end(), is_figure) &&
           std::ranges::count_if(rows, [&](const Row& row) { return row.cells[0] == last[0]; }) == 1;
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
    const std::string text = table_text(file);
    const char separator = separator_of(text, shape);
    require_room(file, bytes_of_rows(text, separator));
    rows_ = split_rows(text, separator);
    by_semicolons_ = separator == ';';
    for (int summaries = 0; summaries < 2 && ends_in_summary(rows_); ++summaries) rows_.pop_back();
    if (shape == Shape::ragged) {
        std::erase_if(rows_, [](const Row& row) { return row.cells[0].starts_with("//"); });
        if (rows_.empty()) return;
    } else {
        const auto first = first_data_row(rows_);
        if (first == rows_.end()) throw InputError("{} holds no rows of numbers.", file_);
        if (first != rows_.begin() && first[-1].cells.size() == 1 &&
            first[-1].cells[0].find('"') != std::string::npos) {
            for (Row& inner : split_rows(first[-1].cells[0], separator))  // a header that was quoted again as a whole
                first[-1].cells = std::move(inner.cells);
        }
        names_ = header_of({rows_.begin(), first}, first->cells.size());
        if (!names_.empty()) header_line_ = first[-1].line;
        rows_.erase(rows_.begin(), first);
    }

    const auto widest = std::ranges::max_element(rows_, {}, [](const Row& row) { return row.cells.size(); });
    columns_ = widest->cells.size();
    const std::string place = where(widest - rows_.begin());
    if (columns_ > limits::table_columns)
        throw InputError("{}: the row has {} columns; a table may have {}.", place, columns_, limits::table_columns);
    if (static_cast<double>(columns_ * rows_.size()) > limits::table_cells(static_cast<double>(text.size())))
        throw InputError("{}: the row has {} columns, far more than the others.", place, columns_);
    double empty_cells = 0;
    std::ptrdiff_t margin = std::ssize(widest->cells);
    for (const Row& row : rows_) {
        empty_cells += static_cast<double>(columns_ - row.cells.size());
        margin = std::min(margin, std::ranges::find_if_not(row.cells, [](const std::string& cell) {
                                      return cell.empty();
                                  }) - row.cells.begin());
    }
    require_room(file, empty_cells * sizeof(std::string));
    const auto fit = [&](std::vector<std::string>& cells) {
        cells.resize(columns_);
        cells.erase(cells.begin(), cells.begin() + margin);
    };
    for (Row& row : rows_) fit(row.cells);
    if (!names_.empty()) fit(names_);
    columns_ -= margin;
    decimal_mark_ = decimal_mark_of(rows_);
}

void TextTable::take_header(std::size_t row, bool has_units) {
    names_ = has_units ? with_units(rows_[row].cells, rows_[row + 1].cells) : rows_[row].cells;
    header_line_ = rows_[row].line;
}

std::size_t TextTable::column(std::string_view name) const {
    const auto matches = [&](const std::string& other) { return equal_ignoring_case(other, trimmed(name)); };
    const auto count = std::ranges::count_if(names_, matches);
    if (count == 0)
        throw InputError("{}{} has no column \"{}\"; {}", file_, encoding_advice(names_), name,
                         suggestion(name, names_));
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

std::string TextTable::where(std::size_t row) const {
    return fmt::format("{}:{}{}", file_, rows_[row].line, encoding_advice(rows_[row].cells));
}

std::string TextTable::where_header() const {
    return fmt::format("{}:{}{}", file_, header_line_, encoding_advice(names_));
}

}  // namespace vivace
