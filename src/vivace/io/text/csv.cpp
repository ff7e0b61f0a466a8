#include "vivace/io/text/csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace vivace {

std::vector<double> Series::column(std::string_view name) const {
    const auto index = static_cast<std::size_t>(std::ranges::find(columns, name) - columns.begin());
    std::vector<double> values;
    values.reserve(rows.size());
    for (const auto& row : rows) values.push_back(row.at(index));
    return values;
}

bool looks_like_formula(std::string_view text) {
    const std::size_t first = text.find_first_not_of(' ');  // which a spreadsheet may trim
    return first != std::string_view::npos && text.find_first_of("=+-@\t\r\n") == first;
}

std::string csv_field(std::string_view text) {
    std::string field = looks_like_formula(text) ? "'" : "";
    for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
    return text.find_first_of(",;\"\t\r\n") == std::string_view::npos ? field : '"' + field + '"';
}

std::string to_csv(const Series& series) {
    std::string text;
    const auto add_row = [&](const auto& row, const auto& format) {
        for (std::size_t i = 0; i < row.size(); ++i) text += (i > 0 ? "," : "") + format(row[i]);
        text += '\n';
    };
    add_row(series.columns, csv_field);
    for (const auto& row : series.rows)
        add_row(row, [](double x) { return std::isnan(x) ? "" : fmt::format("{:.12g}", x); });
    return text;
}

}  // namespace vivace
