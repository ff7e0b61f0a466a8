#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vivace {

/// Rows of numbers under named columns. NaN is a missing value.
struct Series {
    std::vector<std::string> columns;
    std::vector<std::vector<double>> rows;

    std::vector<double> column(std::string_view name) const;
};

/// Text as one CSV field: quoted if it needs to be, and never something that a spreadsheet takes for a formula.
std::string csv_field(std::string_view text);

std::string to_csv(const Series& series);

}  // namespace vivace
