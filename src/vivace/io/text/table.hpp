#pragma once

// Tables of text as people save them: separated by tabs, semicolons, commas, bars or blanks; with or without
// quotes, a title, a header, a row of units, # comments, empty rows and a last row of totals; with decimal
// points or commas.

#include <filesystem>
#include <string>
#include <vector>

namespace vivace {

class TextTable {
public:
    /// `ragged` is for formats whose rows differ in length or are mostly words. Every row is then kept, a header too,
    /// and a row that starts with // is a comment.
    enum class Shape { regular, ragged };

    /// Throws InputError unless a regular table has rows of numbers.
    explicit TextTable(const std::filesystem::path& file, Shape shape = Shape::regular);

    /// The header's names; none if there is no header.
    const std::vector<std::string>& names() const { return names_; }
    std::size_t rows() const { return rows_.size(); }
    std::size_t columns() const { return columns_; }

    /// Makes a row of a ragged table its header, joined with the units in the next row if it has them. Both stay rows.
    void take_header(std::size_t row, bool has_units);

    /// The column of a name, in any letter case. Throws InputError with the choices.
    std::size_t column(std::string_view name) const;

    const std::string& text(std::size_t row, std::size_t column) const { return rows_[row].cells[column]; }

    /// Throws InputError, naming the line, unless the cell is a finite number that can be read in only one way.
    double number(std::size_t row, std::size_t column) const;

    /// "file.csv:12", for messages. If the row is in another encoding, it also says to save the file as UTF-8.
    std::string where(std::size_t row) const;
    std::string where_header() const;

    struct Row {
        std::size_t line;
        std::vector<std::string> cells;
    };

private:
    std::string file_;
    std::vector<std::string> names_;
    std::vector<Row> rows_;
    std::size_t columns_ = 0;
    std::size_t header_line_ = 1;
    bool by_semicolons_ = false;
    char decimal_mark_ = 0;  ///< or 0 if no cell tells
};

}  // namespace vivace
