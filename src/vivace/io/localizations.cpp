#include "vivace/io/localizations.hpp"

#include <algorithm>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/table.hpp"

namespace vivace {
namespace {

/// The first of these names that the table has.
std::optional<std::size_t> column_among(const TextTable& table, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
        const auto matches = [&](const std::string& other) { return equal_ignoring_case(other, name); };
        if (std::ranges::any_of(table.names(), matches)) return table.column(name);
    }
    return {};
}

}  // namespace

Localizations read_localizations(const std::filesystem::path& file, std::optional<double> pixel_size) {
    const TextTable table(file);
    const auto numbers = [&](std::optional<std::size_t> column) {
        std::vector<double> values;
        if (!column) return values;
        const bool in_pixels = lowercase(table.names()[*column]).ends_with("[px]");
        if (in_pixels && !pixel_size)
            throw InputError("{} is in pixels. Give pixel_size beside the file's name.", file.string());
        for (std::size_t row = 0; row < table.rows(); ++row)
            values.push_back(table.number(row, *column) * (in_pixels ? *pixel_size : 1));
        return values;
    };
    // N-STORM's X and Y are from before the correction for drift, and so are not taken.
    const auto x = column_among(table, {"x_nm", "x [nm]", "X (nm)", "Position X [nm]", "Xc", "x [px]"});
    const auto y = column_among(table, {"y_nm", "y [nm]", "Y (nm)", "Position Y [nm]", "Yc", "y [px]"});
    if (!x || !y) {
        throw InputError(
            "{} has no columns of positions that Vivace knows; it has {}. Give them in nanometers as x_nm and y_nm, or "
            "export the table "
            "from ThunderSTORM, Nanoimager, Elyra or N-STORM.",
            file.string(), table.names().empty() ? "no header" : listed(table.names(), "and"));
    }
    Localizations points{column_among(table, {"x_nm"}).has_value(), numbers(x), numbers(y), {}, {}, {}};
    points.precision = numbers(column_among(
        table, {"uncertainty [nm]", "uncertainty_xy [nm]", "Precision [nm]", "Lateral Localization Accuracy"}));
    points.degrees = numbers(column_among(table, {"angle_deg"}));
    if (const auto channel = column_among(table, {"species", "Channel Name", "Channel"})) {
        for (std::size_t row = 0; row < table.rows(); ++row) {
            const std::string& name = table.text(row, *channel);
            if (name.empty()) throw InputError("{}: {} is empty.", table.where(row), table.names()[*channel]);
            const std::optional<double> number = parse_number<double>(name);  // 1.0 is channel 1
            points.channel.push_back(number ? fmt::format("{}", *number) : name);
        }
    }
    return points;
}

}  // namespace vivace
