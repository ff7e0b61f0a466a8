#include "vivace/io/text/table_rows.hpp"

#include <algorithm>
#include <array>

#include "vivace/core/error.hpp"
#include "vivace/core/limits.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/files.hpp"
#include "vivace/io/text/csv.hpp"

namespace vivace {
namespace {

/// Takes rows from the front of a text.
class RowCutter {
public:
    RowCutter(std::string_view text, char separator) : rest_(text), separator_(separator) {}

    bool at_end() const { return rest_.empty(); }

    TextTable::Row next() {
        TextTable::Row row{line_, {}};
        cells_.clear();
        for (bool more = true; more;) {
            if (std::string cell = next_cell(); separator_ != ' ' || !cell.empty()) cells_.push_back(std::move(cell));
            more = !rest_.empty() && rest_[0] != '\n';
            rest_.remove_prefix(rest_.empty() ? 0 : 1);
        }
        ++line_;
        while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
        row.cells.assign(std::make_move_iterator(cells_.begin()), std::make_move_iterator(cells_.end()));
        return row;
    }

private:
    bool ends_cell(char c) const { return c == '\n' || c == separator_ || (separator_ == ' ' && c == '\t'); }

    std::string_view take(std::size_t count) {
        const std::string_view taken = rest_.substr(0, count);
        rest_.remove_prefix(taken.size());
        return taken;
    }

    /// Where the quote at the front is closed. A cell may hold line breaks, as a spreadsheet's can; but a stray quote
    /// must not swallow rows, so without a near and proper end it holds only to the end of its line.
    std::size_t closing_quote() const {
        std::size_t at = rest_.find('"', 1);
        while (at < rest_.size() && rest_.substr(at + 1).starts_with('"')) at = rest_.find('"', at + 2);
        const std::size_t line_end = rest_.substr(0, at).find('\n');
        if (line_end == std::string_view::npos) return std::min(at, rest_.size());
        const bool proper = at < rest_.size() && at < line_end + 1000 && !ends_cell(rest_[at - 1]) &&
                            (at + 1 == rest_.size() || ends_cell(rest_[at + 1]));
        return proper ? at : line_end;
    }

    std::string next_cell() {
        while (!rest_.empty() && (rest_[0] == ' ' || rest_[0] == '\t') && !ends_cell(rest_[0])) rest_.remove_prefix(1);
        std::string cell;
        if (rest_.starts_with('"')) {
            cell = replaced(take(closing_quote()).substr(1), "\"\"", "\"");
            if (rest_.starts_with('"')) rest_.remove_prefix(1);
            line_ += std::ranges::count(cell, '\n');
            std::ranges::replace(cell, '\n', ' ');
        }
        cell += take(std::ranges::find_if(rest_, [&](char c) { return ends_cell(c); }) - rest_.begin());
        std::string_view text = trimmed(cell);
        if (text.starts_with('\'') && looks_like_formula(text.substr(1))) text.remove_prefix(1);  // see csv_field
        return std::string(text);
    }

    std::string_view rest_;
    char separator_;
    std::size_t line_ = 1;
    std::vector<std::string> cells_;
};

/// A spreadsheet's #DIV/0! or #N/A is not one, or its row would vanish.
bool starts_comment(const std::string& cell) {
    constexpr std::array errors{"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"};
    return cell.starts_with('#') && std::ranges::count(errors, cell) == 0;
}

}  // namespace

std::string table_text(const std::filesystem::path& file) {
    std::string text = read_file(file);
    using namespace std::string_view_literals;
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
        throw InputError("{} is UTF-16 text. Save it as CSV or tab-separated text, in UTF-8.", file.string());
    text.resize(std::min({text.find("\n\0\r"sv), text.find("\n\0\n"sv), text.size()}));  // Zeiss's footer follows
    if (text.find('\0') != std::string::npos) {
        throw InputError("{} is not a table in plain text. Save it as CSV or tab-separated text, in UTF-8.",
                         file.string());
    }
    // A title or a remark in Windows' own encoding does no harm.
    const auto wide = std::ranges::count_if(text, [](unsigned char c) { return c >= 0x80; });
    require_room(file, static_cast<double>(text.size() + 10 * wide));
    if (wide > 0) text = valid_utf8(text);
    using Change = std::pair<std::string_view, std::string_view>;
    for (const auto& [from, to] :
         {Change{"\uFEFF", ""}, Change{"\r\n", "\n"}, Change{"\r", "\n"}, Change{"\u2212", "-"}, Change{"\u00A0", " "},
          Change{"\u202F", " "}, Change{"\uFF08", "("}, Change{"\uFF09", ")"}}) {
        if (text.find(from) != std::string::npos) text = replaced(text, from, to);
    }
    for (std::size_t start = 0, line = 1; start < text.size(); ++line) {
        const std::size_t end = std::min(text.find('\n', start), text.size());
        if (end - start > limits::row_bytes)
            throw InputError("{}:{}: the row is longer than {}.", file.string(), line, format_bytes(limits::row_bytes));
        start = end + 1;
    }
    return text;
}

std::vector<TextTable::Row> split_rows(std::string_view text, char separator, std::size_t most) {
    std::vector<TextTable::Row> rows;
    for (RowCutter cutter(text, separator); !cutter.at_end() && rows.size() < most;) {
        TextTable::Row row = cutter.next();
        if (!row.cells.empty() && !starts_comment(row.cells[0])) rows.push_back(std::move(row));
    }
    return rows;
}

double bytes_of_rows(std::string_view text, char separator) {
    std::size_t bytes = text.size();
    for (std::size_t i = 1; i < text.size(); ++i) {
        if (text[i] == separator && (separator != ' ' || text[i - 1] != ' ')) bytes += sizeof(std::string);
        if (text[i] == '\n' && text[i - 1] != '\n') bytes += sizeof(std::string) + 3 * sizeof(TextTable::Row);
    }
    return static_cast<double>(bytes);
}

}  // namespace vivace
