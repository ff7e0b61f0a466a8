#pragma once

// Cutting a table's text into rows and cells. What they mean is table.cpp's work.

#include "vivace/io/text/table.hpp"

namespace vivace {

/// A table's text with one kind of line end, blank and minus sign. Throws InputError if the file is not such text.
std::string table_text(const std::filesystem::path& file);

/// Up to `most` rows that hold something. A blank as the separator stands for any run of blanks and tabs.
std::vector<TextTable::Row> split_rows(std::string_view text, char separator, std::size_t most = std::string::npos);

/// About the memory that all rows will take.
double bytes_of_rows(std::string_view text, char separator);

}  // namespace vivace
