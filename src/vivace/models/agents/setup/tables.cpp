#include "vivace/models/agents/setup/tables.hpp"

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/text/heading.hpp"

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
    return first < text.size() && text.find_first_of("0123456789") == first && !text.starts_with("1/");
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

std::optional<bool> increases_by(const std::string& word) {
    if (equal_ignoring_case(word, "increases")) return true;
    return equal_ignoring_case(word, "decreases") ? std::optional(false) : std::nullopt;
}

/// A column of numbers, and what turns them into our units.
struct NumberColumn {
    std::size_t index;
    double factor = 1;
};

/// What the columns of a cells.csv hold.
struct CellColumns {
    std::array<std::optional<NumberColumn>, 3> position{{{{0}}, {{1}}, {{2}}}};
    std::optional<std::size_t> type = 3;
    std::optional<NumberColumn> volume = {};
    std::vector<NumberColumn> of_behaviors = {};
    std::size_t count = 4;
};

std::optional<NumberColumn> converted(const TextTable& table, const std::optional<QuantityColumn>& column,
                                      const std::string& unit) {
    if (!column) return {};
    return NumberColumn{.index = column->index, .factor = unit.empty() ? 1 : conversion_factor(table, *column, unit)};
}

/// PhysiCell goes by the places of the first columns, so there "x position" or "x_pos_mm" will do.
std::optional<QuantityColumn> find_axis(const TextTable& table, std::size_t axis) {
    const std::string letter(1, "xyz"[axis]);
    if (auto named = find_quantity(table, letter, "um")) return named;
    if (axis >= table.columns() || !lowercase(table.names()[axis]).starts_with(letter)) return {};
    const Heading heading = split_heading(table.names()[axis]);
    const std::size_t joint = heading.name.find_last_of("_ /");
    if (heading.unit.empty() && joint != std::string::npos) {
        const std::string last_word = lowercase(heading.name.substr(joint + 1));
        if (last_word == "px" || last_word.starts_with("pixel") || last_word.starts_with("voxel"))
            return QuantityColumn{.index = axis, .unit = last_word};  // which cannot be converted
        if (auto named = find_quantity(table, heading.name.substr(0, joint), "um")) return named;
    }
    return QuantityColumn{.index = axis, .unit = heading.unit};
}

/// Adds the behaviors that a column names, if it has any number from row `first` on.
void add_behaviors(const TextTable& table, std::size_t column, std::size_t first, const Vocabulary& vocabulary,
                   CellColumns& columns, ListedCells& list, Log& log) {
    const std::string& whole = table.names()[column];
    std::string failure;
    for (const Heading& heading :
         {Heading{.name = whole, .unit = ""}, split_heading(whole)}) {  // a name may hold brackets
        std::vector<int> behaviors;
        try {
            behaviors = vocabulary.behaviors(heading.name);
        } catch (const InputError& error) {
            failure = error.what();
            continue;
        }
        while (first < table.rows() && !holds_digit_first(table.text(first, column))) ++first;
        if (first == table.rows()) return;
        for (const int which : behaviors) {
            list.behaviors.push_back(which);
            columns.of_behaviors.push_back(
                *converted(table, QuantityColumn{.index = column, .unit = heading.unit}, vocabulary.unit_of(which)));
        }
        return;
    }
    log.warn("{}: column {} is left out: {}", table.where_header(), column + 1, failure);
}

/// `row` is the last above the cells. It may hold only units, under the names, which are known by their axes.
CellColumns read_header(TextTable& table, std::size_t row, const Vocabulary& vocabulary, ListedCells& list, Log& log) {
    const auto names_axes = [&](std::size_t at) {
        int axes = 0;
        for (std::size_t column = 0; column < table.columns(); ++column)
            axes += table.text(at, column).find_first_of("xyXY") == 0 ? 1 : 0;
        return axes >= 2;
    };
    const bool has_units = row > 0 && !names_axes(row) && names_axes(row - 1);
    const std::size_t header = has_units ? row - 1 : row;
    table.take_header(header, has_units);

    CellColumns columns{.type = {}, .count = filled(table, header)};
    for (std::size_t axis = 0; axis < 3; ++axis)
        columns.position[axis] = converted(table, find_axis(table, axis), "um");
    if (!columns.position[0] || !columns.position[1])
        throw InputError("{}: the header must name the columns x and y.", table.where_header());
    columns.volume = converted(table, find_quantity(table, "volume", "um^3"), "um^3");
    for (std::size_t column = 0; column < columns.count; ++column) {
        const auto is_this = [&](const std::optional<NumberColumn>& other) { return other && other->index == column; };
        if (is_this(columns.volume) || std::ranges::any_of(columns.position, is_this)) continue;
        const std::string name = lowercase(table.text(header, column));
        if (name == "type" || name == "cell type" || name == "cell_type" ||
            (column == 3 && name.find("type") != std::string::npos)) {
            if (std::exchange(columns.type, column))
                throw InputError("{}: two columns are named \"{}\".", table.where_header(), name);
        } else {
            add_behaviors(table, column, row + 1, vocabulary, columns, list, log);
        }
    }
    return columns;
}

int type_in(const TextTable& table, std::size_t row, std::size_t column, const Vocabulary& vocabulary,
            const std::vector<int>& type_ids) {
    const std::string& text = table.text(row, column);
    const bool is_name = std::ranges::find(vocabulary.types(), text) != vocabulary.types().end();
    if (is_name || text.find_first_not_of("0123456789+-.,eE") != std::string::npos)
        return in_row(table, row, [&] { return vocabulary.type(text); });
    const auto found = std::ranges::find(type_ids, table.number(row, column));
    if (found == type_ids.end())
        throw InputError("{}: no cell type has the number {}. They count from 0, unless a type gives its id.",
                         table.where(row), text);
    return static_cast<int>(found - type_ids.begin());
}

}  // namespace

std::vector<StatedRule> read_rules(const std::filesystem::path& file, const Vocabulary& vocabulary) {
    const TextTable table(file, TextTable::Shape::ragged);
    std::vector<StatedRule> rules;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        const std::size_t fields = filled(table, row);
        const std::optional<bool> increases = fields > 2 ? increases_by(table.text(row, 2)) : std::nullopt;
        const bool names_type = std::ranges::count(vocabulary.types(), table.text(row, 0)) > 0;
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
        StatedRule stated{.type = 0,
                          .behavior = 0,
                          .rule = {.signal = {},
                                   .shape = RuleShape::hill,
                                   .increases = *increases,
                                   .applies_to_dead = dead == 1,
                                   .half_max = table.number(row, first + 1),
                                   .power = table.number(row, first + 2),
                                   .from = 0,
                                   .until = 0},
                          .saturation = table.number(row, first),
                          .base = fields == 9 ? std::optional(table.number(row, 4)) : std::nullopt};
        in_row(table, row, [&] {
            if (dead != 0 && dead != 1)
                throw InputError("the last field, whether the rule applies to dead cells, must be 0 or 1.");
            if (stated.rule.half_max <= 0 || stated.rule.power <= 0)
                throw InputError("the half-max and the power must be above 0.");
            stated.type = vocabulary.type(table.text(row, 0));
            stated.rule.signal = vocabulary.signal(table.text(row, 1));
            for (const int which : vocabulary.behaviors(table.text(row, 3))) {
                for (const double value : {stated.saturation, stated.base.value_or(0)})
                    vocabulary.check_value(which, value);
                rules.emplace_back(stated).behavior = which;
            }
        });
    }
    return rules;
}

ListedCells read_cells(const std::filesystem::path& file, const Vocabulary& vocabulary,
                       const std::vector<int>& type_ids, const ListedCell& fallback, Log& log) {
    TextTable table(file, TextTable::Shape::ragged);
    ListedCells list;
    CellColumns columns;
    std::size_t first = 0;
    while (first < table.rows() && is_heading(table, first)) ++first;
    std::size_t header_end = first;
    while (header_end > 0 && filled(table, header_end - 1) == 1) --header_end;  // a title or a remark is no header
    const bool has_header = header_end > 0;
    if (first == table.rows()) {
        log.warn("{} holds no cells.", file.string());
    } else if (has_header) {
        columns = read_header(table, header_end - 1, vocabulary, list, log);
    }
    list.ranges.resize(list.behaviors.size());
    for (std::size_t row = first; row < table.rows(); ++row) {
        const std::size_t fields = filled(table, row);
        const auto is_given = [&](const std::optional<std::size_t>& column) {
            return column && *column < fields && !table.text(row, *column).empty();
        };
        const auto is_set = [&](const NumberColumn& column) {
            return is_given(column.index) && !lowercase(table.text(row, column.index)).starts_with('s');
        };
        const auto number = [&](const NumberColumn& column) { return table.number(row, column.index) * column.factor; };
        if (fields > columns.count) {
            throw InputError("{}: the row has {} fields, but {}.", table.where(row), fields,
                             has_header ? fmt::format("the header names {}", columns.count)
                                        : "a file without a header has x, y, z and a type");
        }
        ListedCell& cell = list.cells.emplace_back(fallback);
        for (int axis = 0; axis < 3; ++axis) {
            if (!columns.position[axis]) continue;
            if (!is_given(columns.position[axis]->index))
                throw InputError("{}: the row has no {}.", table.where(row), "xyz"[axis]);
            cell.x[axis] = number(*columns.position[axis]);
            if (std::abs(cell.x[axis]) > 1e7)
                throw InputError("{}: {} is more than 10 m away.", table.where(row), "xyz"[axis]);
        }
        if (is_given(columns.type)) {
            cell.type = type_in(table, row, *columns.type, vocabulary, type_ids);
        } else if (cell.type < 0 || (columns.type && has_header)) {
            throw InputError("{}: the row names no cell type.", table.where(row));
        }
        if (columns.volume && is_set(*columns.volume)) {
            cell.volume = number(*columns.volume);
            if (cell.volume <= 0 || cell.volume > 1e11)
                throw InputError("{}: the volume must be above 0, and at most 1e11.", table.where(row));
        }
        list.largest_volume = std::max(list.largest_volume, cell.volume);
        for (std::size_t k = 0; k < list.behaviors.size(); ++k) {
            double& value = list.values.emplace_back(std::numeric_limits<double>::quiet_NaN());
            if (!is_set(columns.of_behaviors[k])) continue;
            value = number(columns.of_behaviors[k]);
            list.ranges[k] += value;
            in_row(table, row, [&] { vocabulary.check_value(list.behaviors[k], value); });
        }
    }
    return list;
}

}  // namespace vivace::agents
