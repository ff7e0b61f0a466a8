#include "vivace/study/calibrate/experiments.hpp"

#include <regex>
#include <set>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/core/units.hpp"
#include "vivace/engine/output/report.hpp"
#include "vivace/engine/output/result_units.hpp"
#include "vivace/io/text/heading.hpp"
#include "vivace/io/text/table.hpp"
#include "vivace/study/calibrate/scan_overlap.hpp"
#include "vivace/study/study.hpp"

namespace vivace {
namespace {

constexpr double not_known = std::numeric_limits<double>::quiet_NaN();

bool is_unit_of_time(const std::string& word) {
    static const std::regex pattern("(second|sec|minute|min|hour|hr|day|week|wk)s?");
    return std::regex_match(word, pattern);
}

bool is_missing(const std::string& cell) {
    return std::ranges::count(std::array<std::string_view, 6>{"", "na", "nan", "n/a", "#n/a", "-"}, lowercase(cell)) >
           0;
}

class DataTable {
public:
    explicit DataTable(const DataKeys& keys) : keys_(keys), table_(keys.file) {
        if (table_.names().empty()) throw InputError("{} needs a header that names its columns.", keys.file.string());
        if (keys.time == "none") return;
        time_ = keys.time ? column(*keys.time) : find("time");
        for (std::size_t i = 0; i < table_.columns() && !time_; ++i) {
            const std::string heading = lowercase(table_.names()[i]);
            if (heading.starts_with("time_") || (is_unit_of_time(heading) && heading != "min")) time_ = i;
        }
        if (!time_) return;
        time_unit_ = keys.time_unit.value_or(unit_of_time());
        require_unit_of_time();
    }

    std::vector<Experiment> read(const CaseProbe& probe, Log& log) const {
        std::vector<Experiment> experiments;
        std::vector<Source> sources;
        for (const auto& [conditions, rows] : groups(probe)) {
            Experiment experiment{
                keys_.name.empty() ? keys_.file.filename().string() : keys_.name, keys_.settings, keys_.held_out, {}};
            for (const std::string& condition : conditions)
                experiment.settings.push_back(condition), experiment.name += ", " + condition;
            double last = 0;
            for (const std::size_t row : rows) last = std::max(last, time_of(row));
            if (time_ && last == 0) throw InputError("{} has no measurement after the start.", keys_.file.string());
            if (time_) experiment.settings.push_back(fmt::format("time.end=\"{} {}\"", last, time_unit_));
            const Json resolved = probe.resolved(experiment.settings);
            const double per_unit = time_ ? value_at(resolved, "time.end").get<double>() / last : not_known;
            experiment.time_unit = {per_unit, time_unit_};
            if (sources.empty()) sources = match(probe.quantities(experiment.settings, time_.has_value()));
            if (!time_ && !keys_.time) refuse_unnamed_times(rows, sources);
            if (keys_.columns.empty()) warn_of_unused_columns(sources, log);
            log.note("{}: {} of {} rows", experiment.name, rows.size(), table_.rows());
            for (const Source& source : sources) {
                for (const std::size_t row : rows) {
                    if (is_missing(table_.text(row, source.column))) continue;
                    const double sd = source.sd ? table_.number(row, *source.sd) * std::abs(source.sd_scale) : 0;
                    if (source.sd && sd <= 0)
                        throw InputError("{}: a standard deviation must be above 0.", table_.where(row));
                    experiment.observations.push_back({source.quantity, time_of(row) * per_unit,
                                                       table_.number(row, source.column) * source.scale, sd});
                }
            }
            if (!experiment.observations.empty()) experiments.push_back(std::move(experiment));
        }
        if (experiments.empty())
            throw InputError("{} has no measurement{}.", keys_.file.string(),
                             keys_.where.empty() ? "" : " in a row that `where` allows");
        return experiments;
    }

private:
    struct Source {
        std::string quantity;
        std::size_t column;
        std::optional<std::size_t> sd;
        double scale = 1, sd_scale = 1;  ///< to the model's unit
    };

    std::optional<std::size_t> find(const std::string& name) const {
        for (const std::string& heading : table_.names()) {
            if (equal_ignoring_case(heading, name) || equal_ignoring_case(split_heading(heading).name, name))
                return table_.column(heading);
        }
        return {};
    }
    std::size_t column(const std::string& name) const { return find(name) ? *find(name) : table_.column(name); }

    /// From "time (h)", "time_h" or "Day"; or else the model's own.
    std::string unit_of_time() const {
        const std::string heading = lowercase(table_.names()[*time_]);
        if (std::string unit = split_heading(heading).unit; !unit.empty()) return unit;
        if (heading.starts_with("time_")) return heading.substr(5);
        return is_unit_of_time(heading) ? heading : "";
    }

    void require_unit_of_time() const try { time_in("1 " + time_unit_, "s"); } catch (const InputError&) {
        const std::string source =
            keys_.time_unit ? "time_unit" : fmt::format(R"(the heading "{}")", table_.names()[*time_]);
        throw InputError(R"({}: {} gives "{}", which is no unit of time. Set time_unit to one, such as "h".)",
                         keys_.file.string(), source, time_unit_);
    }

    double time_of(std::size_t row) const { return time_ ? table_.number(row, *time_) - keys_.start : 0; }

    /// From "dose (nM)", or from "dose_nM" if the key takes that unit; or else the key's own.
    std::string unit_of_condition(const std::string& key, std::size_t place, const CaseProbe& probe) const {
        const auto [name, unit] = split_heading(table_.names()[place]);
        if (!unit.empty() || name.find('_') == std::string::npos) return unit;
        std::string suffix = name.substr(name.rfind('_') + 1);
        std::vector<std::string> settings = keys_.settings;
        const std::optional<double> first = parse_number<double>(table_.text(0, place));
        settings.push_back(fmt::format("{}={} {}", key, first.value_or(1), suffix));
        try {
            probe.resolved(settings);
            return suffix;
        } catch (const InputError&) {
            return "";
        }
    }

    /// The rows that count, by the settings that their conditions make.
    std::map<std::vector<std::string>, std::vector<std::size_t>> groups(const CaseProbe& probe) const {
        std::map<std::string, std::string> units;
        for (const auto& [key, name] : keys_.conditions) units[key] = unit_of_condition(key, column(name), probe);
        std::vector<std::pair<std::size_t, std::string>> filters;
        for (const auto& [name, wanted] : keys_.where) filters.emplace_back(column(name), wanted);
        std::map<std::vector<std::string>, std::vector<std::size_t>> rows;
        for (std::size_t row = 0; row < table_.rows(); ++row) {
            const auto allows = [&](const auto& filter) {
                const std::string& cell = table_.text(row, filter.first);
                const std::optional<double> number = parse_number<double>(filter.second);
                return equal_ignoring_case(cell, filter.second) ||
                       (number && !is_missing(cell) && table_.number(row, filter.first) == *number);
            };
            if (!std::ranges::all_of(filters, allows) || time_of(row) < 0) continue;
            std::vector<std::string> settings;
            for (const auto& [key, name] : keys_.conditions) {
                const std::string& unit = units[key];
                settings.push_back(
                    fmt::format("{}={}{}{}", key, table_.number(row, column(name)), unit.empty() ? "" : " ", unit));
            }
            rows[settings].push_back(row);
        }
        return rows;
    }

    /// A course in time that was taken for repeats of the last result would fit, and be wrong.
    void refuse_unnamed_times(const std::vector<std::size_t>& rows, const std::vector<Source>& sources) const {
        for (std::size_t place = 0; place < table_.columns(); ++place) {
            const auto uses = [&](const Source& source) { return source.column == place || source.sd == place; };
            const auto differs = [&](std::size_t row) {
                const std::string& cell = table_.text(row, place);
                return cell != table_.text(rows[0], place) && cell.find_first_of("0123456789") == 0;
            };
            if (std::ranges::any_of(sources, uses) || std::ranges::none_of(rows, differs)) continue;
            throw InputError(
                "{} has no column called time, and its column \"{}\" varies. Name the times with `time`, pair the "
                "column with a key in `conditions`, or say time = \"none\".",
                keys_.file.string(), table_.names()[place]);
        }
    }

    /// The column that is named after a quantity, perhaps with a unit.
    std::optional<std::size_t> find_named(const std::string& quantity, const std::optional<std::string>& unit) const {
        const bool converts = unit && *unit != ResultUnits::count;
        const auto found = converts ? find_quantity(table_, quantity, *unit) : std::nullopt;
        return found ? found->index : find(quantity);
    }

    /// What turns a column's numbers into the unit of a quantity; nothing if its heading states no unit.
    std::optional<double> scale_for(std::size_t place, const std::string& quantity,
                                    const std::optional<std::string>& unit) const {
        const std::string& heading = table_.names()[place];
        const auto [name, stated] = split_heading(heading);
        const bool converts = unit && *unit != ResultUnits::count;
        if (stated.empty()) {
            const std::size_t cut = name.rfind('_');
            if (!converts || cut == std::string::npos) return {};
            const auto found = find_quantity(table_, name.substr(0, cut), *unit);
            if (!found || found->index != place) return {};
            return conversion_factor(table_, *found, *unit);
        }
        if (converts) return conversion_factor(table_, {place, stated}, *unit);
        static const std::regex counts("counts?|cells|number|n|#", std::regex::icase);
        if (unit && std::regex_match(stated, counts)) return 1;
        throw InputError(
            R"({}: "{}" cannot be converted for {}, {}. Say what turns it into the model's numbers, as in )"
            R"(columns = {{ "{}" = {{ column = "{}", scale = 1 }} }}.)",
            keys_.file.string(), heading, quantity, unit ? "which is a count" : "which has no fixed unit", quantity,
            heading);
    }

    void warn_of_unused_columns(const std::vector<Source>& sources, Log& log) const {
        std::set<std::optional<std::size_t>> used{time_};
        for (const Source& source : sources) used.insert({source.column, source.sd});
        for (const auto& [name, wanted] : keys_.where) used.insert(column(name));
        for (const auto& [key, name] : keys_.conditions) used.insert(column(name));
        std::vector<std::string> unused;
        for (std::size_t place = 0; place < table_.columns(); ++place) {
            bool has_numbers = false;
            for (std::size_t row = 0; row < table_.rows() && !has_numbers; ++row)
                has_numbers = table_.text(row, place).find_first_of("0123456789") < 2;
            if (has_numbers && !used.contains(place)) unused.push_back('"' + table_.names()[place] + '"');
        }
        if (unused.empty()) return;
        log.warn("{}: no quantity of the case is named like {}, which is left out. `columns` says what to compare.",
                 keys_.file.filename().string(), listed(unused));
    }

    std::vector<Source> match(const Quantities& reported) const {
        const std::map<std::string, std::optional<std::string>> units(reported.begin(), reported.end());
        std::vector<std::string> quantities;
        for (const auto& [quantity, unit] : reported) quantities.push_back(quantity);
        std::vector<Source> sources;
        const auto add = [&](const std::string& quantity, std::size_t place, const DataKeys::Column& given) {
            const std::optional<std::string>& unit = units.at(quantity);
            const double scale = given.scale ? *given.scale : scale_for(place, quantity, unit).value_or(1);
            const std::optional<std::size_t> sd =
                given.sd ? column(*given.sd) : find(split_heading(table_.names()[place]).name + "_sd");
            sources.push_back({quantity, place, sd ? sd : find_named(quantity + "_sd", unit), scale, scale});
        };
        for (const auto& [quantity, given] : keys_.columns) {
            if (std::ranges::count(quantities, quantity) == 0)
                throw InputError("the case gives no \"{}\" to compare {} with; {}", quantity, keys_.file.string(),
                                 suggestion(quantity, quantities));
            add(quantity, column(given.column), given);
        }
        for (const std::string& quantity : keys_.columns.empty() ? quantities : std::vector<std::string>()) {
            if (quantity == "time" || quantity.ends_with("_sd")) continue;
            const std::optional<std::size_t> place = find_named(quantity, units.at(quantity));
            if (place && place != time_) add(quantity, *place, {});
        }
        if (sources.empty()) {
            throw InputError(
                "no column of {} ({}) matches one of the case's: {}. Pair them, as in columns = {{ {} = \"{}\" }}{}.",
                keys_.file.string(), listed(table_.names(), "and"), listed(quantities),
                quantities.size() > 1 ? quantities[1] : "result", table_.names().back(),
                time_ ? "" : "; and name the column of times, if there is one, with `time`");
        }
        if (sources.size() == 1 && !sources[0].sd) sources[0].sd = find("sd");
        for (Source& source : sources) {  // a standard deviation is in its measurement's unit, unless it states another
            const auto unit_in = [&](std::size_t place) { return split_heading(table_.names()[place]).unit; };
            const std::optional<std::string>& unit = units.at(source.quantity);
            if (!source.sd || !unit || (!unit_in(*source.sd).empty() && unit_in(*source.sd) == unit_in(source.column)))
                continue;
            source.sd_scale = scale_for(*source.sd, source.quantity, unit).value_or(source.scale);
        }
        return sources;
    }

    const DataKeys& keys_;
    TextTable table_;
    std::optional<std::size_t> time_;
    std::string time_unit_;
};

double interpolated(const std::vector<double>& times, const std::vector<double>& values, double time) {
    const auto after = static_cast<std::size_t>(std::ranges::lower_bound(times, time) - times.begin());
    if (after == 0 || after == times.size()) return after == 0 ? values.front() : values.back();
    return std::lerp(values[after - 1], values[after], (time - times[after - 1]) / (times[after] - times[after - 1]));
}

}  // namespace

void DataKeys::Column::declare(Keys& keys) {
    keys.add("column", column, "Name the file's column.").required();
    keys.add("sd", sd, "The column of its standard deviations.");
    keys.add("scale", scale, "Turns its numbers into the model's unit, in place of a unit in its heading.");
}

void DataKeys::declare(Keys& keys) {
    keys.add("file", file, "Name a table of measurements.").required();
    keys.add("name", name, "For the report.");
    keys.add("where", where, "Only the rows with these values in these columns.");
    keys.add("time", time, "The column of times, or none.");
    keys.add("time_unit", time_unit, "Of that column.");
    keys.add("start", start, "The time in that column at which a run starts.");
    keys.add("columns", columns, "For each of the model's quantities, the column that measures it.")
        .shorthand("column");
    keys.add("conditions", conditions, "For keys of the case, the columns that set them.");
    keys.add("set", settings, "KEY=VALUE, for these runs.").or_single();
    keys.add("held_out", held_out, "Whether to predict these, and not fit them.");
}

void ScanKeys::declare(Keys& keys) {
    keys.add("image", image, "Name a NIfTI segmentation, in the coordinates of the case's.").required();
    keys.add("labels", labels, "Give the labels that are tumor.").required().or_single();
    keys.add("time", time, "Give the time since the start.").unit("day").above(0).required();
    keys.add("held_out", held_out, "Whether to predict it, and not fit it.");
}

std::vector<Experiment> read_experiments(const DataKeys& keys, const CaseProbe& probe, Log& log) {
    return DataTable(keys).read(probe, log);
}

Experiment read_experiment(const ScanKeys& keys, Log& log) {
    Image mask = read_nifti(keys.image);
    warn_of_header(mask, keys.image, log);
    if (mask.volumes() > 1) throw InputError("{} holds {} volumes; expected one.", keys.image.string(), mask.volumes());
    for (float& value : mask.values) value = std::ranges::count(keys.labels, std::lround(value)) > 0 ? 1 : 0;
    if (std::ranges::max(mask.values) == 0)
        throw InputError("{} holds none of these labels. `vivace inspect` lists its own.", keys.image.string());
    return {keys.image.filename(),
            {fmt::format("time.end={}", keys.time), fmt::format("output.every={}", keys.time), "output.nifti=true",
             "output.fields=['viable','dead','matrix']"},
            keys.held_out,
            {{"missed", keys.time, 0}, {"excess", keys.time, 0}},
            {1, "day"},
            std::move(mask)};
}

Series read_series(const std::filesystem::path& folder) {
    if (!exists(folder / "series.csv")) return {};
    const TextTable table(folder / "series.csv");
    Series series{table.names(), std::vector(table.rows(), std::vector(table.columns(), not_known))};
    for (std::size_t row = 0; row < table.rows(); ++row) {
        for (std::size_t column = 0; column < table.columns(); ++column) {
            if (!table.text(row, column).empty()) series.rows[row][column] = table.number(row, column);
        }
    }
    return series;
}

std::vector<double> Experiment::simulated_in(const RunOutput& run) const {
    if (mask) return overlap(*mask, run.folder);
    const Json results = numbers_of(run.results);
    std::map<std::string, std::vector<double>> columns;
    const auto column = [&](const std::string& heading) -> const std::vector<double>& {
        return columns.contains(heading) ? columns[heading] : columns[heading] = run.series.column(heading);
    };
    std::vector<double> values;
    values.reserve(observations.size());
    for (const Observation& seen : observations) {
        values.push_back(std::isnan(seen.time) ? results.value(seen.quantity, not_known)
                                               : interpolated(column("time"), column(seen.quantity), seen.time));
    }
    return values;
}

}  // namespace vivace
