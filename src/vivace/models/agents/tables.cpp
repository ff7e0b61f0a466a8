#include "vivace/models/agents/tables.hpp"

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/table.hpp"

namespace vivace::agents {
namespace {

/// Gives an error the row's place.
template <class Action> auto in_row(const TextTable& table, std::size_t row, const Action& action) {
    try {
        return action();
    } catch (const InputError& error) {
        throw InputError("{}: {}", table.where(row), error.what());
    }
}

std::size_t filled(const TextTable& table, std::size_t row) {
    std::size_t count = table.columns();
    while (count > 0 && table.text(row, count - 1).empty()) --count;
    return count;
}

bool holds_digit_first(const std::string& text) {
    const std::size_t first = text.find_first_not_of("+-.,");
    return first < text.size() && text.find_first_of("0123456789") == first;
}

/// A title or a header has no numbers, so it cannot be a row that went wrong.
bool is_heading(const TextTable& table, std::size_t row) {
    const std::string& start = table.text(row, 0);
    if (filled(table, row) == 1 && table.columns() > 1 && !parse_number<double>(start) &&
        start.find(',') == std::string::npos)
        return true;  // "3 May"
    for (std::size_t column = 0; column < table.columns(); ++column) {
        if (holds_digit_first(table.text(row, column))) return false;
    }
    return true;
}

std::optional<bool> direction_of(const std::string& word) {
    if (equal_ignoring_case(word, "increases")) return true;
    return equal_ignoring_case(word, "decreases") ? std::optional(false) : std::nullopt;
}

/// What stands in brackets in a column's name.
std::string unit_in(const std::string& name) {
    const std::size_t open = std::min(name.find_first_of("(["), name.size() - 1) + 1;
    return std::string(trimmed(name.substr(open, name.find_first_of(")]", open) - open)));
}

bool is_micrometer(const std::string& unit) {
    return unit.empty() || unit == "-" || unit == "um" || unit == "\u00B5m" || unit == "\u03BCm" ||
           unit.starts_with("micro");
}

/// What the columns of a cells.csv hold.
struct CellColumns {
    std::array<std::optional<std::size_t>, 3> position{0, 1, 2};
    std::optional<std::size_t> type = 3, volume;
    std::vector<std::size_t> of_behaviors;
    std::size_t count = 4;
};

/// `row` is the last above the cells. It may hold only units, under the names. Those of behaviors are free text, so
/// the names are known by their axes.
CellColumns read_header(const TextTable& table, std::size_t row, const Vocabulary& words, Group& group, Log& log) {
    const auto names_axes = [&](std::size_t at) {
        int axes = 0;
        for (std::size_t column = 0; column < table.columns(); ++column)
            axes += table.text(at, column).find_first_of("xyXY") == 0 ? 1 : 0;
        return axes >= 2;
    };
    const std::size_t first = row + 1;
    const bool has_units = row > 0 && !names_axes(row) && names_axes(row - 1);
    if (has_units) --row;
    CellColumns columns{{}, {}, {}, {}, filled(table, row)};
    for (std::size_t column = 0; column < columns.count; ++column) {
        const std::string name = lowercase(table.text(row, column));
        const auto claim = [&](std::optional<std::size_t>& place) {
            if (std::exchange(place, column))
                throw InputError("{}: two columns are named \"{}\".", table.where(row), name);
        };
        // PhysiCell goes by the places of the first columns, so "x (um)" will do there.
        if (name == "x" || name == "y" || name == "z" || (column < 3 && name.starts_with("xyz"[column]))) {
            claim(columns.position[name[0] - 'x']);
            std::string unit = unit_in(name);
            if (unit.empty() && has_units) unit = lowercase(table.text(row + 1, column));
            if (!is_micrometer(unit.find_first_of("([") == 0 ? unit_in(unit) : unit))
                throw InputError("{}: \"{}\" is in {}, but positions must be in um.", table.where(row), excerpt(name),
                                 excerpt(unit));
        } else if (name == "type" || name == "cell type" || name == "cell_type" ||
                   (column == 3 && name.find("type") != std::string::npos)) {
            claim(columns.type);
        } else if (name == "volume") {
            claim(columns.volume);
        } else {
            bool used = false;
            for (std::size_t below = first; below < table.rows() && !used; ++below)
                used = holds_digit_first(table.text(below, column));
            try {
                for (const int which : words.behaviors(table.text(row, column))) {
                    if (used) group.behaviors.push_back(which), columns.of_behaviors.push_back(column);
                }
            } catch (const InputError& error) {
                log.warn("{}: column {} is left out: {}", table.where(row), column + 1, error.what());
            }
        }
    }
    if (!columns.position[0] || !columns.position[1])
        throw InputError("{}: the header must name the columns x and y.", table.where(row));
    return columns;
}

int type_in(const TextTable& table, std::size_t row, std::size_t column, const Vocabulary& words,
            const std::vector<int>& type_ids) {
    const std::string& text = table.text(row, column);
    const bool is_name = std::ranges::find(words.types(), text) != words.types().end();
    if (is_name || text.find_first_not_of("0123456789+-.,eE") != std::string::npos)
        return in_row(table, row, [&] { return words.type(text); });
    const auto found = std::ranges::find(type_ids, table.number(row, column));
    if (found == type_ids.end())
        throw InputError("{}: no cell type has the number {}. They count from 0, unless a type gives its id.",
                         table.where(row), text);
    return static_cast<int>(found - type_ids.begin());
}

}  // namespace

std::vector<StatedRule> read_rules(const std::filesystem::path& file, const Vocabulary& words) {
    const TextTable table(file, TextTable::Shape::ragged);
    std::vector<StatedRule> rules;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        const std::size_t fields = filled(table, row);
        const std::optional<bool> increases = fields > 2 ? direction_of(table.text(row, 2)) : std::nullopt;
        const bool names_type = std::ranges::count(words.types(), table.text(row, 0)) > 0;
        if (rules.empty() && !increases && !names_type && is_heading(table, row) && row + 1 < table.rows()) continue;
        if (fields != 8 && fields != 9) {
            throw InputError(
                "{}: a rule has 8 fields (type, signal, direction, behavior, saturation, half-max, power, "
                "applies to dead), not {}.",
                table.where(row), fields);
        }
        if (!increases)
            throw InputError("{}: \"{}\" must be increases or decreases.", table.where(row),
                             excerpt(table.text(row, 2)));
        const std::size_t first = fields - 4;
        const std::string flag = lowercase(table.text(row, first + 3));
        const double dead = flag == "true" ? 1 : flag == "false" ? 0 : table.number(row, first + 3);
        StatedRule stated{0,
                          0,
                          {{},
                           RuleShape::hill,
                           *increases,
                           dead == 1,
                           table.number(row, first + 1),
                           table.number(row, first + 2),
                           0,
                           0},
                          table.number(row, first),
                          fields == 9 ? std::optional(table.number(row, 4)) : std::nullopt};
        in_row(table, row, [&] {
            if (dead != 0 && dead != 1)
                throw InputError("the last field, whether the rule applies to dead cells, must be 0 or 1.");
            if (stated.rule.half_max <= 0 || stated.rule.power <= 0)
                throw InputError("the half-max and the power must be above 0.");
            stated.type = words.type(table.text(row, 0));
            stated.rule.signal = words.signal(table.text(row, 1));
            for (const int which : words.behaviors(table.text(row, 3))) {
                for (const double value : {stated.saturation, stated.base.value_or(0)}) words.check_value(which, value);
                rules.emplace_back(stated).behavior = which;
            }
        });
    }
    return rules;
}

Group read_cells(const std::filesystem::path& file, const Vocabulary& words, const std::vector<int>& type_ids,
                 const ListedCell& fallback, Log& log) {
    const TextTable table(file, TextTable::Shape::ragged);
    Group group;
    CellColumns columns;
    std::size_t first = 0;
    while (first < table.rows() && is_heading(table, first)) ++first;
    std::size_t header_end = first;
    while (header_end > 0 && filled(table, header_end - 1) == 1) --header_end;  // a title or a remark is no header
    const bool has_header = header_end > 0;
    if (first == table.rows()) {
        log.warn("{} holds no cells.", file.string());
    } else if (has_header) {
        columns = read_header(table, header_end - 1, words, group, log);
    }
    for (std::size_t row = first; row < table.rows(); ++row) {
        const std::size_t fields = filled(table, row);
        const auto is_given = [&](const std::optional<std::size_t>& column) {
            return column && *column < fields && !table.text(row, *column).empty();
        };
        const auto is_set = [&](const std::optional<std::size_t>& column) {
            return is_given(column) && !lowercase(table.text(row, *column)).starts_with('s');
        };
        if (fields > columns.count) {
            throw InputError("{}: the row has {} fields, but {}.", table.where(row), fields,
                             has_header ? fmt::format("the header names {}", columns.count)
                                        : "a file without a header has x, y, z and a type");
        }
        ListedCell& cell = group.listed.emplace_back(fallback);
        for (int axis = 0; axis < 3; ++axis) {
            if (!columns.position[axis]) continue;
            if (!is_given(columns.position[axis]))
                throw InputError("{}: the row has no {}.", table.where(row), "xyz"[axis]);
            cell.x[axis] = table.number(row, *columns.position[axis]);
            if (std::abs(cell.x[axis]) > 1e7)
                throw InputError("{}: {} is more than 10 m away.", table.where(row), "xyz"[axis]);
        }
        if (is_given(columns.type)) {
            cell.type = type_in(table, row, *columns.type, words, type_ids);
        } else if (cell.type < 0 || (columns.type && has_header)) {
            throw InputError("{}: the row names no cell type.", table.where(row));
        }
        if (is_set(columns.volume)) {
            cell.volume = table.number(row, *columns.volume);
            if (cell.volume <= 0 || cell.volume > 1e11)
                throw InputError("{}: the volume must be above 0, and at most 1e11.", table.where(row));
        }
        for (std::size_t k = 0; k < group.behaviors.size(); ++k) {
            double& value = group.values.emplace_back(std::numeric_limits<double>::quiet_NaN());
            if (!is_set(columns.of_behaviors[k])) continue;
            value = table.number(row, columns.of_behaviors[k]);
            in_row(table, row, [&] { words.check_value(group.behaviors[k], value); });
        }
    }
    return group;
}

}  // namespace vivace::agents
