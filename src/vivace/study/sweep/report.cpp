#include "vivace/study/sweep/report.hpp"

#include <numeric>
#include <set>

#include "vivace/core/text.hpp"
#include "vivace/io/text/csv.hpp"
#include "vivace/numerics/dense.hpp"
#include "vivace/numerics/statistics.hpp"
#include "vivace/study/study.hpp"
#include "vivace/study/sweep/sensitivity.hpp"

namespace vivace {
namespace {

std::string text_of(const Json& value) { return value.is_string() ? value.get<std::string>() : inline_toml(value); }

std::string rounded(double value) { return std::isnan(value) ? "" : fmt::format("{:.4g}", value); }

const char* status_of(const RunStatus& status) {
    return status.finished() ? "finished" : status.stopped() ? "stopped" : "failed";
}

/// Of all runs, in the order in which they first appear.
std::vector<std::string> result_names(const std::vector<SweepRow>& rows) {
    std::vector<std::string> names;
    std::set<std::string> seen;
    for (const SweepRow& row : rows) {
        for (const auto& [name, value] : row.numbers.items()) {
            if (seen.insert(name).second) names.push_back(name);
        }
    }
    return names;
}

std::vector<double> values_of(const Response& response, const std::vector<SweepRow>& rows) {
    constexpr double missing = std::numeric_limits<double>::quiet_NaN();
    const double first = rows[0].numbers.value(response.result, missing);
    std::vector<double> values(rows.size());
    for (std::size_t run = 0; run < rows.size(); ++run) {
        const double value = rows[run].numbers.value(response.result, missing);
        const std::array shown{value, value - first, 100 * (value - first) / first, 100 * (first - value) / first};
        values[run] = shown.at(static_cast<std::size_t>(response.shown));
    }
    return values;
}

std::vector<double> finite(std::vector<double> values) {
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    return values;
}

/// The first few results that vary.
std::vector<Response> likely_responses(const Design& design, const std::vector<SweepRow>& rows) {
    std::vector<Response> responses;
    for (const std::string& name : result_names(rows)) {
        const std::vector<double> values = finite(values_of({name, name}, rows));
        if (!values.empty() && std::ranges::min(values) < std::ranges::max(values)) responses.push_back({name, name});
        if (responses.size() >= std::max<std::size_t>(6 / design.factors.size(), 2)) break;
    }
    return responses;
}

/// The mean response at each x, within its lowest and highest.
Curve mean_curve(const std::string& name, const std::map<double, std::vector<double>>& by_x, bool joined) {
    Curve curve{name, {}, {}, joined ? Curve::Style::line : Curve::Style::points};
    const bool spreads = std::ranges::any_of(by_x, [](const auto& entry) { return entry.second.size() > 1; });
    for (const auto& [x, ys] : by_x) {
        curve.x.push_back(x);
        curve.y.push_back(moments_of(ys).mean);
        if (spreads) curve.low.push_back(std::ranges::min(ys)), curve.high.push_back(std::ranges::max(ys));
    }
    return curve;
}

Figure response_curve(const Design& design, std::size_t along, const std::string& name,
                      const std::vector<double>& values) {
    const Design::Factor& factor = design.factors[along];
    Figure figure{fmt::format("{} against {}", name, factor.key), "", Plot{}};
    const std::optional<Scale> scale = scale_of(factor.values);
    std::vector<double> xs = scale ? scale->values : std::vector<double>();
    std::vector<std::string> legend;
    for (const std::size_t level : scale ? std::vector<std::size_t>() : levels_of(factor.values)) {
        if (level == legend.size())
            legend.push_back(fmt::format("{} is {}", level + 1, text_of(factor.values[xs.size()])));
        xs.push_back(static_cast<double>(level + 1));
    }
    if (!scale) figure.caption = listed(legend, "and") + ". ";
    const auto [least, most] = std::ranges::minmax(xs);
    auto& plot = std::get<Plot>(figure.content);
    plot.x = {factor.key + (scale && !scale->unit.empty() ? " (" + scale->unit + ")" : ""),
              scale && least > 0 && most >= 50 * least};
    plot.y = {name};
    if (factor.sampled) {
        plot.curves.push_back({"", xs, values, Curve::Style::points});
        figure.caption += "A point for each run.";
        return figure;
    }

    const Design::Factor* other = design.factors.size() == 2 ? &design.factors[1 - along] : nullptr;
    std::vector<std::size_t> groups =
        other != nullptr && !other->sampled ? levels_of(other->values) : std::vector<std::size_t>{8};
    if (std::ranges::max(groups) >= 8) other = nullptr, groups.assign(xs.size(), 0);
    std::map<std::size_t, std::pair<std::string, std::map<double, std::vector<double>>>> curves;
    for (std::size_t run = 0; run < xs.size(); ++run) {
        if (!std::isfinite(values[run])) continue;
        if (other != nullptr)
            curves[groups[run]].first = fmt::format("{} = {}", other->key, text_of(other->values[run]));
        curves[groups[run]].second[xs[run]].push_back(values[run]);
    }
    for (const auto& [group, curve] : curves)
        plot.curves.push_back(mean_curve(curve.first, curve.second, scale.has_value()));
    if (other == nullptr && design.factors.size() > 1)
        figure.caption += "The mean over the other keys, between the lowest and the highest.";
    return figure;
}

void add_sensitivities(const Design& design, const std::vector<Response>& responses, const Columns& values,
                       Outcome& outcome) {
    Table table{{"Response"}, {}};
    for (const Design::Factor& factor : design.factors) table.columns.push_back(factor.key);
    table.columns.emplace_back("Interactions and the rest");
    for (std::size_t r = 0; r < responses.size(); ++r) {
        const std::optional<Sensitivity> sensitivity = sensitivity_of(design, values[r]);
        if (!sensitivity) continue;
        std::vector<std::string>& row = table.rows.emplace_back(1, responses[r].name);
        for (std::size_t f = 0; f < design.factors.size(); ++f) {
            outcome.results["sensitivity"][responses[r].result][design.factors[f].key] = sensitivity->shares[f];
            row.push_back(fmt::format("{:.0f}%", 100 * sensitivity->shares[f]));
        }
        row.push_back(fmt::format("{:.0f}%", 100 * sensitivity->unexplained));
    }
    if (!table.rows.empty())
        outcome.figures.push_back(
            {"Sensitivities", "The share of each response's variance that a key explains by itself.", table});
}

Figure runs_figure(const Design& design, const std::vector<SweepRow>& rows, const std::vector<Response>& responses,
                   const Columns& values) {
    constexpr std::size_t longest = 200;
    Table table{{"Run"}, {}};
    for (const Design::Factor& factor : design.factors) table.columns.push_back(factor.key);
    for (const Response& response : responses) table.columns.push_back(response.name);
    table.columns.emplace_back("Status");
    for (std::size_t run = 0; run < std::min(rows.size(), longest); ++run) {
        std::vector<std::string>& row = table.rows.emplace_back(1, std::to_string(run));
        for (const Design::Factor& factor : design.factors) row.push_back(text_of(factor.values[run]));
        for (const std::vector<double>& column : values) row.push_back(rounded(column[run]));
        row.emplace_back(status_of(rows[run].status));
    }
    return {"The runs",
            fmt::format("sweep.csv has every result{}, and runs/ a folder with a report for each.",
                        rows.size() > longest ? " of every run" : ""),
            table};
}

}  // namespace

void Response::declare(Keys& keys) {
    keys.add("result", result, "Give a column of sweep.csv.").required();
    keys.add("name", name, "For the axis, with its unit.");
    keys.add("show", shown, "The value, or its change from the first run.")
        .choices({"value", "increase", "percent increase", "percent decrease"});
}

std::string sweep_table(const Design& design, const std::vector<SweepRow>& rows) {
    const std::vector<std::string> names = result_names(rows);
    std::string text;
    for (const Design::Factor& factor : design.factors) text += csv_field(factor.key) + ",";
    for (const std::string& name : names) {
        const bool taken =
            std::ranges::count(design.factors, name, &Design::Factor::key) > 0 || name == "status" || name == "error";
        text += csv_field(taken ? "results." + name : name) + ",";
    }
    text += "status,error\n";
    for (std::size_t run = 0; run < rows.size(); ++run) {
        for (const Design::Factor& factor : design.factors) {
            const Json& value = factor.values[run];
            text += (value.is_number() ? value.dump() : csv_field(text_of(value))) + ",";
        }
        for (const std::string& name : names)
            text += (rows[run].numbers.contains(name) ? rows[run].numbers[name].dump() : "") + ",";
        std::string message = rows[run].status.message;
        std::ranges::replace(message, '\n', ' ');
        text += fmt::format("{},{}\n", status_of(rows[run].status), csv_field(message));
    }
    return text;
}

void report_sweep(const Design& design, const std::vector<SweepRow>& rows, std::vector<Response> responses, Log& log,
                  Outcome& outcome) {
    const auto count = [&](std::string_view status) {
        return std::ranges::count_if(rows, [&](const SweepRow& row) { return status_of(row.status) == status; });
    };
    outcome.results = {{"runs", rows.size()}, {"finished", count("finished")}, {"failed", count("failed")}};
    for (const Design::Factor& factor : design.factors) outcome.results["values"][factor.key] = factor.values;
    outcome.answer = fmt::format("{} of {} runs have finished{}.", count("finished"), rows.size(),
                                 count("failed") > 0 ? fmt::format(", and {} failed", count("failed")) : "");

    const std::vector<std::string> names = result_names(rows);
    std::erase_if(responses, [&](const Response& response) {
        if (std::ranges::count(names, response.result) > 0) return false;
        if (count("finished") > 0)
            log.warn("no run has the result \"{}\"; {}", response.result, suggestion(response.result, names));
        return true;
    });
    const bool weighs_two = responses.size() == 2;
    if (responses.empty()) responses = likely_responses(design, rows);
    Columns values;
    for (Response& response : responses) {
        if (response.name.empty()) response.name = response.result;
        const std::vector<double> known = finite(values.emplace_back(values_of(response, rows)));
        const auto lacks = [&](const SweepRow& row) {
            return row.status.finished() && !row.numbers.contains(response.result);
        };
        if (const auto first = std::ranges::find_if(rows, lacks); first != rows.end()) {
            log.warn("{} of the finished runs, first run {}, have no {}. The figures leave them out.",
                     std::ranges::count_if(rows, lacks), first - rows.begin(), response.result);
        }
        if (!known.empty())
            outcome.facts.push_back(
                {response.name, rounded(std::ranges::min(known)) + " to " + rounded(std::ranges::max(known))});
    }
    if (weighs_two) {
        outcome.figures.push_back(
            {fmt::format("{} beside {}", responses[0].name, responses[1].name), "A point for each run.",
             Plot{{responses[1].name}, {responses[0].name}, {{"", values[1], values[0], Curve::Style::points}}}});
    }
    for (std::size_t r = 0; r < responses.size(); ++r) {
        for (std::size_t f = 0; f < design.factors.size(); ++f)
            outcome.figures.push_back(response_curve(design, f, responses[r].name, values[r]));
    }
    add_sensitivities(design, responses, values, outcome);
    outcome.figures.push_back(runs_figure(design, rows, responses, values));
}

}  // namespace vivace
