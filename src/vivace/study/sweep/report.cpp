#include "vivace/study/sweep/report.hpp"

#include "vivace/core/text.hpp"
#include "vivace/numerics/dense.hpp"
#include "vivace/numerics/statistics.hpp"
#include "vivace/study/sweep/sensitivity.hpp"
#include "vivace/study/sweep/traces.hpp"

namespace vivace {
namespace {

std::string rounded(double value) { return std::isnan(value) ? "" : fmt::format("{:.4g}", value); }

/// NaN for the runs that the report leaves out.
std::vector<double> values_of(const Response& response, const SweepTable& table, std::size_t controls) {
    const std::vector<double>& results = *table.find(response.result);
    std::vector<double> values(results.size(), std::numeric_limits<double>::quiet_NaN());
    for (std::size_t run = 0; run < values.size(); ++run) {
        if (!table.accepted.empty() && !table.accepted[run]) continue;
        const double value = results[run];
        const double first = results[run % controls];
        const std::array shown{value, value - first, 100 * (value - first) / first, 100 * (first - value) / first};
        values[run] = shown.at(static_cast<std::size_t>(response.shown));
    }
    return values;
}

/// A point for each run that has both values, or for as many as a page can draw.
Curve scatter_of(const std::vector<double>& xs, const std::vector<double>& ys, std::string& caption) {
    constexpr std::size_t most = 1000;
    std::vector<std::size_t> runs;
    for (std::size_t run = 0; run < xs.size(); ++run) {
        if (std::isfinite(xs[run]) && std::isfinite(ys[run])) runs.push_back(run);
    }
    caption += runs.size() > most ? fmt::format("A point for each of {} runs out of {}.", most, runs.size())
                                  : "A point for each run.";
    Curve curve{"", {}, {}, Curve::Style::points};
    for (const std::size_t run : sample_of(std::move(runs), most))
        curve.x.push_back(xs[run]), curve.y.push_back(ys[run]);
    return curve;
}

std::vector<double> finite(std::vector<double> values) {
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    return values;
}

/// The first few results that vary.
std::vector<Response> likely_responses(const Design& design, const SweepTable& table) {
    std::vector<Response> responses;
    for (const std::string& name : table.names()) {
        const std::vector<double> values = finite(values_of({name, name}, table, 1));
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

Figure response_curve(const Design& design, std::size_t along, const std::optional<Scale>& scale,
                      const std::string& name, const std::vector<double>& values) {
    const Design::Factor& factor = design.factors[along];
    Figure figure{fmt::format("{} against {}", name, factor.key), "", Plot{}};
    std::vector<double> xs = scale ? scale->values : std::vector<double>();
    std::vector<std::string> legend;
    for (const std::size_t level : scale ? std::vector<std::size_t>() : levels_of(factor.values)) {
        if (level == legend.size())
            legend.push_back(fmt::format("{} is {}", level + 1, value_text(factor.values[xs.size()])));
        xs.push_back(static_cast<double>(level + 1));
    }
    if (!scale) figure.caption = listed(legend, "and") + ". ";
    const auto [least, most] = std::ranges::minmax(xs);
    auto& plot = std::get<Plot>(figure.content);
    plot.x = {factor.key + (scale && !scale->unit.empty() ? " (" + scale->unit + ")" : ""),
              scale && least > 0 && most >= 50 * least};
    plot.y = {name};
    if (factor.sampled) {
        plot.curves.push_back(scatter_of(xs, values, figure.caption));
        return figure;
    }

    const bool has_two_lists = std::ranges::count(design.factors, false, &Design::Factor::sampled) == 2;
    const Design::Factor* other = has_two_lists ? &design.factors[1 - along] : nullptr;
    std::vector<std::size_t> groups = other != nullptr ? levels_of(other->values) : std::vector<std::size_t>{8};
    if (std::ranges::max(groups) >= 8) other = nullptr, groups.assign(xs.size(), 0);
    std::map<std::size_t, std::pair<std::string, std::map<double, std::vector<double>>>> curves;
    for (std::size_t run = 0; run < xs.size(); ++run) {
        if (!std::isfinite(values[run])) continue;
        if (other != nullptr && !curves.contains(groups[run]))
            curves[groups[run]].first = fmt::format("{} = {}", other->key, value_text(other->values[run]));
        curves[groups[run]].second[xs[run]].push_back(values[run]);
    }
    for (const auto& [group, curve] : curves)
        plot.curves.push_back(mean_curve(curve.first, curve.second, scale.has_value()));
    if (design.factors.size() > (other == nullptr ? 1 : 2))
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

/// Orders the values of a key that has words, such as drugs' names, by their mean of the first response.
void add_ranking(const Design::Factor& factor, const std::vector<Response>& responses, const Columns& values,
                 Outcome& outcome) {
    struct Entry {
        Json value;
        Columns responses;
        double mean(std::size_t r) const {
            return responses[r].empty() ? std::numeric_limits<double>::quiet_NaN() : moments_of(responses[r]).mean;
        }
    };
    std::vector<Entry> entries;
    const std::vector<std::size_t> levels = levels_of(factor.values);
    for (std::size_t run = 0; run < levels.size(); ++run) {
        if (levels[run] == entries.size()) entries.push_back({factor.values[run], Columns(values.size())});
        for (std::size_t r = 0; r < values.size(); ++r) {
            if (std::isfinite(values[r][run])) entries[levels[run]].responses[r].push_back(values[r][run]);
        }
    }
    std::erase_if(entries, [](const Entry& entry) { return entry.responses[0].empty(); });
    if (entries.size() < 2) return;
    std::ranges::stable_sort(entries, std::greater(), [](const Entry& entry) { return entry.mean(0); });
    Table table{{factor.key}, {}};
    for (const Response& response : responses) table.columns.push_back(response.name);
    for (const Entry& entry : entries) {
        outcome.results["ranking"][factor.key].push_back(entry.value);
        std::vector<std::string>& row = table.rows.emplace_back(1, value_text(entry.value));
        for (std::size_t r = 0; r < values.size(); ++r) row.push_back(rounded(entry.mean(r)));
    }
    outcome.figures.push_back(
        {"Ranking by " + responses[0].name, "Each response's mean over the runs with that value.", table});
}

Figure runs_figure(const Design& design, const SweepTable& results, const std::vector<Response>& responses,
                   const Columns& values) {
    constexpr std::size_t longest = 200;
    Table table{{"Run"}, {}};
    for (const Design::Factor& factor : design.factors) table.columns.push_back(factor.key);
    for (const Response& response : responses) table.columns.push_back(response.name);
    table.columns.emplace_back("Status");
    for (std::size_t run = 0; run < design.runs() && table.rows.size() < longest; ++run) {
        if (!results.accepted.empty() && !results.accepted[run]) continue;
        std::vector<std::string>& row = table.rows.emplace_back(1, std::to_string(run));
        for (const Design::Factor& factor : design.factors) row.push_back(value_text(factor.values[run]));
        for (const std::vector<double>& column : values) row.push_back(rounded(column[run]));
        row.emplace_back(results.statuses[run].word());
    }
    return {results.accepted.empty() ? "The runs" : "The accepted runs",
            fmt::format("sweep.csv has every result{}.", table.rows.size() < design.runs() ? " of every run" : ""),
            table};
}

/// Those of the study that any run has, or else likely ones; each with a name.
std::vector<Response> followed(std::vector<Response> responses, const Design& design, const SweepTable& table,
                               Log& log) {
    std::erase_if(responses, [&](const Response& response) {
        if (table.find(response.result) != nullptr) return false;
        if (table.count("finished") > 0)
            log.warn("no run has the result \"{}\"; {}", response.result, suggestion(response.result, table.names()));
        return true;
    });
    if (responses.empty()) responses = likely_responses(design, table);
    for (Response& response : responses) {
        if (response.name.empty()) response.name = response.result;
        const std::vector<double>& results = *table.find(response.result);
        std::vector<std::size_t> lacking;
        for (std::size_t run = 0; run < results.size(); ++run) {
            if (table.keeps(run) && std::isnan(results[run])) lacking.push_back(run);
        }
        if (lacking.empty()) continue;
        log.warn("{} of the finished runs, first run {}, have no {}. The figures leave them out.", lacking.size(),
                 lacking[0], response.result);
    }
    return responses;
}

void add_counts(const Design& design, const SweepTable& table, Outcome& outcome) {
    const std::size_t finished = table.count("finished");
    const std::size_t failed = table.count("failed");
    outcome.results = {{"runs", design.runs()}, {"finished", finished}, {"failed", failed}};
    outcome.answer = fmt::format("{} of {} runs have finished{}.", finished, design.runs(),
                                 failed > 0 ? fmt::format(", and {} failed", failed) : "");
    if (!table.accepted.empty()) {
        const auto accepted = std::ranges::count(table.accepted, true);
        outcome.results["accepted"] = accepted;
        outcome.answer += fmt::format(" {} of them {} accepted.", accepted, accepted == 1 ? "is" : "are");
    }
    for (const Design::Factor& factor : design.factors) outcome.results["values"][factor.key] = factor.values;
}

}  // namespace

void Response::declare(Keys& keys) {
    keys.add("result", result, "Give a column of sweep.csv.").required();
    keys.add("name", name, "For the axis, with its unit.");
    keys.add("show", shown, "The value, or its change from the first run, or from its control if they are paired.")
        .choices({"value", "increase", "percent increase", "percent decrease"});
}

void SweepReport::add_to(Outcome& outcome, const Design& design, const SweepTable& table, Log& log) const {
    add_counts(design, table, outcome);
    const std::vector<Response> shown = followed(responses, design, table, log);
    Columns values;
    for (const Response& response : shown) {
        const std::vector<double> known = finite(values.emplace_back(values_of(response, table, controls)));
        if (!known.empty())
            outcome.facts.push_back(
                {response.name, rounded(std::ranges::min(known)) + " to " + rounded(std::ranges::max(known))});
    }
    if (acceptance) outcome.figures.push_back(*acceptance);
    const auto is_known = [&](const Response& response) { return table.find(response.result) != nullptr; };
    if (std::ranges::count_if(responses, is_known) == 2) {
        std::string caption;
        const Curve points = scatter_of(values[1], values[0], caption);
        outcome.figures.push_back({fmt::format("{} beside {}", shown[0].name, shown[1].name), caption,
                                   Plot{{shown[1].name}, {shown[0].name}, {points}}});
    }
    std::vector<std::optional<Scale>> scales;
    for (const Design::Factor& factor : design.factors) {
        if (!scales.emplace_back(scale_of(factor.values)) && !shown.empty())
            add_ranking(factor, shown, values, outcome);
    }
    std::ranges::copy(traces, back_inserter(outcome.figures));
    for (std::size_t r = 0; r < shown.size(); ++r) {
        for (std::size_t f = 0; f < design.factors.size(); ++f)
            outcome.figures.push_back(response_curve(design, f, scales[f], shown[r].name, values[r]));
    }
    add_sensitivities(design, shown, values, outcome);
    outcome.figures.push_back(runs_figure(design, table, shown, values));
}

}  // namespace vivace
