#include "vivace/io/particles/localizations.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <pugixml.hpp>

#include "vivace/core/error.hpp"
#include "vivace/core/limits.hpp"
#include "vivace/core/text.hpp"
#include "vivace/core/units.hpp"
#include "vivace/io/files.hpp"
#include "vivace/io/hdf5/hdf5.hpp"
#include "vivace/io/text/heading.hpp"
#include "vivace/io/text/table.hpp"

namespace vivace {
namespace {

/// A table of any of the formats. A cell that a failed fit has left is NaN.
struct PointTable {
    std::vector<std::string> headings;
    std::function<std::vector<double>(std::size_t)> numbers;
    std::function<std::string(std::size_t row, std::size_t column)> text = nullptr;
    bool in_pixels = false;  ///< unless a heading says otherwise
};

PointTable picasso_table(const hdf5::File& file) {
    const std::vector<std::string> names = file.columns_of("locs");
    return {.headings = names,
            .numbers = [&file, names](std::size_t column) { return file.read_column("locs", names[column]); },
            .in_pixels = true};
}

/// rapidSTORM describes its columns in XML, in a comment on the first line.
std::vector<std::string> rapidstorm_headings(std::string_view line) {
    pugi::xml_document header;
    header.load_buffer(line.data() + 1, line.size() - 1);
    std::vector<std::string> headings;
    for (const pugi::xml_node field : header.child("localizations").children("field")) {
        const std::string name = replaced(field.attribute("identifier").value(), "-0-0", "-0");
        const std::string unit = field.attribute("unit").as_string("nm");
        const bool is_x = name == "Position-0";
        const bool is_y = name == "Position-1" || name == "Position-1-0";
        headings.push_back(is_x || is_y                      ? fmt::format("{} [{}]", is_x ? 'x' : 'y', unit)
                           : name.starts_with("ImageNumber") ? "frame"
                                                             : name);
    }
    return headings;
}

PointTable text_table(const TextTable& table, const std::filesystem::path& file, std::string_view start) {
    const auto numbers = [&table](std::size_t column) {
        constexpr std::array<std::string_view, 6> failures{"nan", "-nan", "inf", "-inf", "infinity", "-infinity"};
        std::vector<double> values(table.rows());
        for (std::size_t row = 0; row < values.size(); ++row) {
            const bool failed = std::ranges::any_of(
                failures, std::bind_front(equal_ignoring_case, std::string_view(table.text(row, column))));
            values[row] = failed ? NAN : table.number(row, column);
        }
        return values;
    };
    const auto text = [&table](std::size_t row, std::size_t column) {
        if (table.text(row, column).empty())
            throw InputError("{}: {} is empty.", table.where(row), table.names()[column]);
        return table.text(row, column);
    };
    const std::size_t header = start.find("# <localizations");
    if (header == std::string_view::npos) return {.headings = table.names(), .numbers = numbers, .text = text};
    start.remove_prefix(header);
    const std::vector<std::string> headings = rapidstorm_headings(start.substr(0, start.find_first_of("\r\n")));
    if (headings.size() != table.columns()) {
        throw InputError("{} describes {} columns in its first line, and has {}.", file.string(), headings.size(),
                         table.columns());
    }
    return {.headings = headings, .numbers = numbers};
}

/// Other files that the same programs save.
void refuse_unread_format(const std::filesystem::path& file, std::string_view start) {
    if (start.starts_with("MATLAB "))
        throw InputError("{} is a MATLAB file. From SMAP, save the localizations as CSV.", file.string());
    const std::size_t header = start.find("# <localizations");
    if (header == std::string_view::npos) return;
    start.remove_prefix(header);
    if (start.substr(0, start.find_first_of("\r\n")).find("><localizations") == std::string_view::npos) return;
    throw InputError(
        "{} holds rapidSTORM's tracks, with several localizations in a row. Save the localizations without tracking; "
        "`merge` joins their blinks.",
        file.string());
}

class PointReader {
public:
    PointReader(PointTable table, const std::filesystem::path& file, const LocalizationFormat& format)
        : table_(std::move(table)), file_(file), format_(format) {}

    Localizations read() const {
        // N-STORM's X and Y are from before the correction for drift, and so come last.
        const auto x = format_.x ? named(*format_.x) : find_length({"xc", "position x", "x"});
        const auto y = format_.y ? named(*format_.y) : find_length({"yc", "position y", "y"});
        if (!x || !y) {
            throw InputError(
                "{} has no columns of positions that Vivace knows; it has {}. Name them with the keys x and y, or head "
                "them x_nm and y_nm.",
                file_.string(), table_.headings.empty() ? "no header" : listed(table_.headings, "and"));
        }
        Localizations points;
        points.is_own = equal_ignoring_case(table_.headings[*x], "x_nm");
        points.x = lengths(*x);
        points.y = lengths(*y);
        const auto frame = format_.frame ? named(*format_.frame) : find({"frame", "first frame", "frame number"});
        if (frame && format_.with_frames) points.frame = table_.numbers(*frame);
        if (const auto angle = find({"angle_deg"})) points.degrees = table_.numbers(*angle);
        if (const auto channel = find({"species", "channel name", "channel"}))
            points.channel = labels(*channel, points.x.size());
        const auto precision = find_length(
            {"uncertainty", "uncertainty_xy", "precision", "lateral localization accuracy", "locprec", "lpx"});
        if (precision && factor_of(unit_of(*precision).value_or("1"))) points.precision = lengths(*precision);
        std::erase_if(points.precision, [](double value) { return !std::isfinite(value); });
        drop_failed_fits(points);
        return points;
    }

private:
    /// The first of these names that a column has, with or without a unit in brackets.
    std::optional<std::size_t> find(std::initializer_list<std::string_view> names) const {
        for (const std::string_view name : names) {
            for (std::size_t column = 0; column < table_.headings.size(); ++column) {
                const std::string& heading = table_.headings[column];
                if (equal_ignoring_case(heading, name) || equal_ignoring_case(split_heading(heading).name, name))
                    return column;
            }
        }
        return {};
    }

    std::optional<std::size_t> named(const std::string& name) const {
        if (const auto column = find({name})) return column;
        throw InputError("{} has no column \"{}\"; {}", file_.string(), name, suggestion(name, table_.headings));
    }

    /// Microscopes' programs also join the unit to the name, as in "xnm" and "x_px".
    Heading length_heading(std::size_t column) const {
        Heading heading = split_heading(table_.headings[column]);
        for (const std::string_view unit : {"nm", "um", "µm", "px", "pix"}) {
            if (!heading.unit.empty() || !lowercase(heading.name).ends_with(unit)) continue;
            heading = {heading.name.substr(0, heading.name.size() - unit.size()), std::string(unit)};
            if (heading.name.ends_with('_') || heading.name.ends_with(' ')) heading.name.pop_back();
        }
        return heading;
    }

    /// Where a table has a length in several units, one that needs no pixel size is taken.
    std::optional<std::size_t> find_length(std::initializer_list<std::string_view> names) const {
        for (const std::string_view name : names) {
            std::optional<std::size_t> found;
            for (std::size_t column = 0; column < table_.headings.size(); ++column) {
                const Heading heading = length_heading(column);
                if (!equal_ignoring_case(heading.name, name) && table_.headings[column] != name) continue;
                if (!heading.unit.empty() && !is_pixel(heading.unit)) return column;
                if (!found) found = column;
            }
            if (found) return found;
        }
        return {};
    }

    static bool is_pixel(const std::string& unit) {
        return lowercase(unit) == "px" || lowercase(unit).starts_with("pix");
    }

    std::optional<std::string> unit_of(std::size_t column) const {
        const auto [name, stated] = length_heading(column);
        if (!stated.empty()) return lowercase(stated);  // nobody images megameters
        if (format_.unit) return format_.unit;
        if (find({"xc"})) return "nm";  // N-STORM
        if (table_.in_pixels || format_.pixel_size) return "px";
        return {};
    }

    std::vector<double> lengths(std::size_t column) const {
        const std::string& heading = table_.headings[column];
        const std::optional<std::string> unit = unit_of(column);
        if (!unit) {
            throw InputError(R"({}: the column "{}" has no unit. Give unit = "nm" or "um", or a pixel_size.)",
                             file_.string(), heading);
        }
        if (is_pixel(*unit) && !format_.pixel_size)
            throw InputError("{} is in pixels. Give pixel_size beside the file's name.", file_.string());
        const std::optional<double> factor = factor_of(*unit);
        if (!factor) throw InputError(R"({}: "{}" is in "{}", which is no length.)", file_.string(), heading, *unit);
        std::vector<double> values = table_.numbers(column);
        for (double& value : values) value *= *factor;
        return values;
    }

    /// To nm.
    std::optional<double> factor_of(const std::string& unit) const try {
        return is_pixel(unit) ? format_.pixel_size : value_in({1, unit}, "nm");
    } catch (const InputError&) {
        return {};
    }

    std::vector<std::string> labels(std::size_t column, std::size_t rows) const {
        const std::vector<double> numbers = table_.text ? std::vector<double>() : table_.numbers(column);
        std::vector<std::string> names(rows);
        for (std::size_t row = 0; row < rows; ++row) {
            if (table_.text) names[row] = table_.text(row, column);
            const std::optional<double> number = table_.text ? parse_number<double>(names[row]) : numbers[row];
            if (number) names[row] = fmt::format("{}", *number);  // 1.0 is channel 1
        }
        return names;
    }

    void drop_failed_fits(Localizations& points) const {
        std::vector<std::size_t> kept;
        for (std::size_t row = 0; row < points.x.size(); ++row) {
            const auto is_known = [row](const auto* column) {
                return column->empty() || std::isfinite((*column)[row]);
            };
            if (std::ranges::all_of(std::array{&points.x, &points.y, &points.frame, &points.degrees}, is_known))
                kept.push_back(row);
        }
        if (kept.empty()) throw InputError("{} has no point with a finite position.", file_.string());
        points.failed_fits = points.x.size() - kept.size();
        const auto compact = [&](auto& column) {
            if (column.empty()) return;
            for (std::size_t row = 0; row < kept.size(); ++row) std::swap(column[row], column[kept[row]]);
            column.resize(kept.size());
        };
        for (auto* column : {&points.x, &points.y, &points.frame, &points.degrees}) compact(*column);
        compact(points.channel);
    }

    PointTable table_;
    const std::filesystem::path& file_;
    const LocalizationFormat& format_;
};

}  // namespace

Localizations read_localizations(const std::filesystem::path& file, const LocalizationFormat& format) {
    const std::string start = read_file(file, limits::row_bytes);
    if (start.starts_with("\x89HDF")) {
        const hdf5::File picasso(file);
        if (!picasso.has("locs"))
            throw InputError("{} is HDF5, but has no table `locs` as Picasso's do.", file.string());
        return PointReader(picasso_table(picasso), file, format).read();
    }
    refuse_unread_format(file, start);
    const TextTable table(file);
    return PointReader(text_table(table, file, start), file, format).read();
}

}  // namespace vivace
