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

bool looks_like_formula(std::string_view text);

/// Text as one CSV field: quoted if it needs to be, and with an apostrophe before what looks like a formula.
std::string csv_field(std::string_view text);

std::string to_csv(const Series& series);

}  // namespace vivace
