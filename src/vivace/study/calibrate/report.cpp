#include "vivace/study/calibrate/report.hpp"

#include "vivace/core/text.hpp"
#include "vivace/engine/output/summary.hpp"
#include "vivace/io/text/csv.hpp"
#include "vivace/numerics/fitting/least_squares.hpp"
#include "vivace/numerics/statistics.hpp"

namespace vivace {
namespace {

/// Half the width of each free parameter's 95% interval, as a share of its range, from the curvature at the best point.
std::vector<double> margins_of(const Calibrated& found) {
    const std::size_t parameters = found.best.size();
    const double freedom = static_cast<double>(found.residuals.size()) - static_cast<double>(parameters);
    if (freedom < 1 && !found.noise_is_known) return std::vector(parameters, std::numeric_limits<double>::infinity());
    const double scatter = freedom < 1 ? 0 : sum_of_squares(found.residuals) / freedom;
    const bool trusts_given = found.noise_is_known && scatter <= 1;
    const double noise = trusts_given ? 1 : std::max(std::sqrt(scatter), 1e-12);
    const double reach = student_975(trusts_given ? 1e6 : freedom);
    Columns slopes = found.slopes;
    Columns sides(parameters, std::vector<double>(parameters));
    for (std::size_t d = 0; d < parameters; ++d) {
        for (double& slope : slopes[d]) slope /= noise;
        sides[d][d] = 1;
    }
    const Columns spread = covariance(slopes, sides);
    std::vector<double> margins(parameters);
    for (std::size_t d = 0; d < parameters; ++d) margins[d] = reach * std::sqrt(spread[d][d]);
    return margins;
}

void add_estimates(const std::vector<FreeParameter>& parameters, const Calibrated& found, Log& log, Outcome& outcome) {
    const std::vector<double> margins = margins_of(found);
    Table table{{"Key", "Estimate", "95% interval", "Searched", "Flags"}, {}};
    std::vector<std::string> phrases;
    for (std::size_t d = 0; d < parameters.size(); ++d) {
        const FreeParameter& parameter = parameters[d];
        const double margin = std::isnan(margins[d]) ? 1 : margins[d];
        const double value = parameter.number_at(found.best[d]);
        const std::array interval{parameter.number_at(std::max(found.best[d] - margin, 0.0)),
                                  parameter.number_at(std::min(found.best[d] + margin, 1.0))};
        const bool at_bound = found.best[d] <= 0 || found.best[d] >= 1;
        const bool identifiable = margin < 0.5;
        outcome.results["estimates"][parameter.key] = {{"value", value},
                                                       {"unit", parameter.unit},
                                                       {"interval", interval},
                                                       {"at_bound", at_bound},
                                                       {"identifiable", identifiable}};
        const std::string shown(trimmed(fmt::format("{:.4g} {}", value, parameter.unit)));
        const std::string between = fmt::format("{:.4g} to {:.4g}", interval[0], interval[1]);
        table.rows.push_back({parameter.key, shown, between,
                              fmt::format("{:g} to {:g}", parameter.range.low, parameter.range.high),
                              !identifiable ? "not identifiable"
                              : at_bound    ? "on a bound"
                                            : ""});
        outcome.facts.push_back({parameter.key, fmt::format("{} ({})", shown, between)});
        phrases.push_back(parameter.key + " = " + shown);
        if (at_bound) log.warn("{} is on a bound of the search.", phrases.back());
        if (!identifiable) log.warn("the data do not determine {}.", parameter.key);
    }
    outcome.answer = fmt::format("The best fit has {}.", listed(phrases, "and"));
    outcome.figures.push_back(
        {"Estimates", "The intervals allow for the scatter of the data, but not for a wrong model.", table});
}

/// Adds the figure and the error of one quantity, whose observations are those from `first` up to `end`.
Json compare(const Experiment& experiment, const std::vector<double>& simulated, std::size_t first, std::size_t end,
             const Series& series, Outcome& outcome) {
    const std::string& quantity = experiment.observations[first].quantity;
    Curve measured{"Measured", {}, {}, Curve::Style::points};
    std::vector<double> misses;
    for (std::size_t i = first; i < end; ++i) {
        const Observation& seen = experiment.observations[i];
        measured.x.push_back(seen.time), measured.y.push_back(seen.value), misses.push_back(simulated[i] - seen.value);
        if (seen.sd > 0) measured.low.push_back(seen.value - seen.sd), measured.high.push_back(seen.value + seen.sd);
    }
    const double error = std::sqrt(sum_of_squares(misses) / static_cast<double>(misses.size()));
    const double relative = std::sqrt(sum_of_squares(misses) / sum_of_squares(measured.y));
    if (!std::isnan(measured.x[0])) {
        const Curve model{experiment.held_out ? "Predicted" : "Fitted", series.column("time"), series.column(quantity)};
        const auto& [length, unit] = experiment.time_unit;
        Plot plot{{"Time since the start" + (unit.empty() ? "" : " (" + unit + ")")}, {quantity}, {measured, model}};
        for (Curve& curve : plot.curves) {
            for (double& time : curve.x) time /= length;
        }
        outcome.figures.push_back({fmt::format("{}: {}", experiment.name, quantity), "In the model's own unit.", plot});
    }
    return {{"count", misses.size()}, {"rms_error", error}, {"relative_error", relative}};
}

}  // namespace

std::string report_calibration(const std::vector<FreeParameter>& parameters, const std::vector<Experiment>& experiments,
                               const Calibrated& found, Log& log, Outcome& outcome) {
    add_estimates(parameters, found, log, outcome);
    outcome.results["sum_of_squares"] = sum_of_squares(found.residuals);
    std::string csv = "data,held_out,quantity,time,measured,simulated\n";
    Table errors{{"Data", "Use", "Quantity", "Measurements", "Agreement"}, {}};
    Plot untimed{{"Measured"}, {"Simulated"}, {}};
    for (std::size_t e = 0; e < experiments.size(); ++e) {
        const Experiment& experiment = experiments[e];
        const std::vector<Observation>& seen = experiment.observations;
        const Series series = read_series(found.runs[e]);
        const std::vector<double> simulated =
            experiment.simulated_in({read_summary(found.runs[e])["results"], series, found.runs[e]});
        Json& entry = outcome.results["data"][e] = {{"name", experiment.name}, {"held_out", experiment.held_out}};
        const auto note = [&](const std::string& quantity, std::size_t count, const std::string& agreement) {
            errors.rows.push_back({experiment.name, experiment.held_out ? "predicted" : "fitted", quantity,
                                   std::to_string(count), agreement});
            if (experiment.held_out)
                outcome.facts.push_back({fmt::format("Predicted: {}, {}", experiment.name, quantity), agreement});
        };
        if (experiment.mask) {
            entry["dice"] = simulated.back();
            note("overlap", 1, fmt::format("Dice {:.3f}", simulated.back()));
            continue;
        }
        for (std::size_t first = 0, end = 0; first < seen.size(); first = end) {
            while (end < seen.size() && seen[end].quantity == seen[first].quantity) ++end;
            const Json& error = entry["errors"][seen[first].quantity] =
                compare(experiment, simulated, first, end, series, outcome);
            note(seen[first].quantity, end - first,
                 fmt::format("RMS error {:.3g} ({:.1f}%)", error["rms_error"].get<double>(),
                             100 * error["relative_error"].get<double>()));
        }
        for (std::size_t i = 0; i < seen.size(); ++i) {
            const bool timed = !std::isnan(seen[i].time);
            csv += fmt::format("{},{},{},{},{:.9g},{:.9g}\n", csv_field(experiment.name), experiment.held_out,
                               csv_field(seen[i].quantity), timed ? fmt::format("{:.9g}", seen[i].time) : "",
                               seen[i].value, simulated[i]);
            if (timed) continue;
            auto curve = std::ranges::find(untimed.curves, seen[i].quantity, &Curve::name);
            if (curve == untimed.curves.end())
                curve = untimed.curves.insert(curve, {seen[i].quantity, {}, {}, Curve::Style::points});
            curve->x.push_back(seen[i].value), curve->y.push_back(simulated[i]);
        }
    }
    if (!untimed.curves.empty())
        outcome.figures.push_back({"Simulated against measured", "In the model's own units.", untimed});
    outcome.figures.push_back({"Agreement", "A percentage is of the measurements' root mean square.", errors});
    Curve trace{"", {}, found.trace};
    for (std::size_t i = 0; i < trace.y.size(); ++i) trace.x.push_back(static_cast<double>(i));
    outcome.figures.push_back({"Convergence", "The swarm's best, before the polish.",
                               Plot{{"Iteration"}, {"Weighted sum of squares", true}, {trace}}});
    return csv;
}

}  // namespace vivace
