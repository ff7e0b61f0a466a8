#pragma once

// The two kinds of table that hold fluorescence: a histogram, and a list with a row for each cell.

#include "vivace/io/cytometry/fcs.hpp"
#include "vivace/io/text/table.hpp"
#include "vivace/models/proliferation/cytometry/histogram.hpp"

namespace vivace::proliferation {

/// The label's column if the table has a row for each cell; nothing for a histogram. `channel` may name it, or be
/// empty.
std::optional<std::size_t> label_column(const TextTable& table, const std::string& channel);

/// A column of such a table. An empty cell is NaN.
FcsChannel channel_of(const TextTable& table, std::size_t column);

/// Rows of a level and a count, as FlowJo exports them and cuProCell writes them. Throws InputError.
Histogram read_histogram(const TextTable& table, const std::filesystem::path& file);
Histogram read_histogram(const std::filesystem::path& file);

}  // namespace vivace::proliferation
