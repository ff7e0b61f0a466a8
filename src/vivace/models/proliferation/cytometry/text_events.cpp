#include "vivace/models/proliferation/cytometry/text_events.hpp"

#include <algorithm>
#include <numeric>

#include "vivace/core/error.hpp"
#include "vivace/core/scalar.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/text/heading.hpp"

namespace vivace::proliferation {
namespace {

bool names_counts(const std::string& name) {
    const std::string word = lowercase(name);
    return word.starts_with("count") || word.starts_with("cells") || word.starts_with("events");
}

bool names_brightness(const std::string& name) {
    constexpr std::array parts{"intens", "intden", "fluor", "mfi", "mean", "median"};
    return std::ranges::any_of(parts,
                               [&](const char* part) { return lowercase(name).find(part) != std::string::npos; });
}

/// Whether a column rises in even steps, on a linear or a logarithmic scale: a histogram's axis, or the cells' numbers.
bool is_axis(const TextTable& table, std::size_t column) {
    const auto step = [&](std::size_t row) {
        const auto number = [&](std::size_t at) {
            return parse_number<double>(replaced(table.text(at, column), ",", ".")).value_or(NAN);
        };
        return number(row) - number(row - 1);
    };
    for (std::size_t row = 2; row < table.rows(); ++row) {
        if (!(step(row) > 0.7 * step(row - 1) && 0.7 * step(row) < step(row - 1))) return false;
    }
    return table.rows() > 5;
}

/// Whether a column is headed as counts, and does not just number the cells.
bool has_counts(const TextTable& table) {
    for (std::size_t column = 0; column < table.names().size(); ++column) {
        if (names_counts(table.names()[column]) && !is_axis(table, column)) return true;
    }
    return false;
}

/// A histogram's neighboring counts are alike, or differ as counts do. The values of single cells, taken for counts,
/// are as far from their neighbors as from any other (von Neumann's ratio is near 1), and none is zero.
bool lacks_a_shape(const Histogram& histogram) {
    const std::vector<Histogram::Row>& rows = histogram.rows();
    if (rows.size() < 20) return false;
    const double mean = histogram.cells() / static_cast<double>(rows.size());
    double jumps = 0;
    double scatter = 0;
    bool are_whole = true;
    for (std::size_t i = 1; i < rows.size(); ++i) {
        if (rows[i].count == 0) return false;
        jumps += square(rows[i].count - rows[i - 1].count) / 2;
        scatter += square(rows[i].count - mean);
        are_whole = are_whole && rows[i].count == std::round(rows[i].count);
    }
    return jumps > 0.5 * scatter && (!are_whole || jumps > 2 * histogram.cells());
}

}  // namespace

std::optional<std::size_t> label_column(const TextTable& table, const std::string& channel) {
    if (table.columns() == 1) return is_axis(table, 0) ? std::nullopt : std::optional<std::size_t>(0);
    const std::vector<std::string>& names = table.names();
    if (names.empty()) return {};
    // A histogram's levels are often headed by their channel too, so the first column tells only beside cell numbers.
    const bool is_numbered = is_axis(table, 1) && !is_axis(table, 0);
    const std::size_t first = is_numbered || (table.columns() > 2 && !has_counts(table) && !is_axis(table, 0)) ? 0 : 1;
    std::vector<std::size_t> bright;
    for (std::size_t column = first; column < names.size() && (table.columns() > 2 || !has_counts(table)); ++column) {
        const bool is_named = equal_ignoring_case(names[column], channel) ||
                              equal_ignoring_case(split_heading(names[column]).name, channel);
        if (is_named && !channel.empty()) return column;
        if (names_brightness(names[column])) bright.push_back(column);
    }
    if (has_counts(table)) return {};
    if (table.columns() == 2 && names_counts(names[0])) return 1;
    if (bright.size() == 1 && !is_axis(table, bright[0]) &&
        (bright[0] == 0 ? is_numbered : !names_brightness(names[0])))
        return bright[0];
    return {};
}

FcsChannel channel_of(const TextTable& table, std::size_t column) {
    FcsChannel channel{.name = table.names().empty() ? "" : table.names()[column], .stain = "", .values = {}};
    for (std::size_t row = 0; row < table.rows(); ++row)
        channel.values.push_back(table.text(row, column).empty() ? NAN : table.number(row, column));
    return channel;
}

Histogram read_histogram(const TextTable& table, const std::filesystem::path& file) {
    if (table.columns() < 2) throw InputError("{} needs two columns: fluorescence and count.", file.string());
    const std::vector<std::string>& names = table.names();
    const std::size_t counts = !names.empty() && names_counts(names[0]) && !names_counts(names[1]) ? 0 : 1;
    if (!names.empty() && parse_number<double>(names[1])) {
        throw InputError("{}: the row above, \"{}\" and \"{}\", is neither a header nor two numbers.", table.where(0),
                         excerpt(names[0]), excerpt(names[1]));
    }
    std::vector<Histogram::Row> rows;
    for (std::size_t i = 0; i < table.rows(); ++i) {
        const auto [level, count] =
            rows.emplace_back(Histogram::Row{table.number(i, 1 - counts), table.number(i, counts)});
        if (count < 0) throw InputError("{}: the count {} is negative.", table.where(i), count);
        if (std::max(count, std::abs(level)) > 1e30)
            throw InputError("{}: a number is absurdly large.", table.where(i));
        std::vector<double> parts;  // notes may follow the count, or cuProCell's counts by population
        for (std::size_t column = 2; column < table.columns(); ++column) {
            const std::string& text = table.text(i, column);
            if (!text.empty() && text.find_first_not_of("0123456789+-.,eE") == std::string::npos)
                parts.push_back(table.number(i, column));
        }
        if (!parts.empty() && std::abs(std::reduce(parts.begin(), parts.end()) - count) > 1e-6 * count) {
            throw InputError(
                "{}: the table has {} columns, but a histogram has two: fluorescence and count. Decimal "
                "commas need another separator than commas. If each row is a cell, name the label's column in "
                "`channel`.",
                table.where(i), table.columns());
        }
    }
    Histogram histogram(std::move(rows));
    if (histogram.cells() == 0) throw InputError("{} holds no cells: every count is 0.", file.string());
    if (!has_counts(table) && lacks_a_shape(histogram)) {
        throw InputError(
            "{} does not look like a histogram. If each row is a cell, keep only the label's column, or give it a "
            "heading and name that in `channel`. If it is a histogram, head its second column \"count\".",
            file.string());
    }
    return histogram;
}

Histogram read_histogram(const std::filesystem::path& file) { return read_histogram(TextTable(file), file); }

}  // namespace vivace::proliferation
