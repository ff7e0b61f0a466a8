#include "vivace/models/proliferation/fit/report.hpp"

#include <numbers>
#include <numeric>

#include "vivace/core/text.hpp"
#include "vivace/engine/output/outcome.hpp"
#include "vivace/io/text/csv.hpp"
#include "vivace/models/proliferation/branching/waiting_time.hpp"
#include "vivace/models/proliferation/experiment/sample_report.hpp"
#include "vivace/models/proliferation/fit/estimates.hpp"

namespace vivace::proliferation {
namespace {

std::string shown(const std::optional<Interval>& interval) {
    return interval ? fmt::format("{:.3g}–{:.3g}", interval->low, interval->high) : "";
}

std::string flags_of(const Estimate& estimate) {
    std::vector<std::string> flags;
    if (estimate.at_bound) flags.emplace_back("on a bound");
    if (!estimate.identifiable) flags.emplace_back("not identifiable");
    if (!estimate.tied_to.empty()) flags.push_back("tied to " + listed(estimate.tied_to, "and"));
    std::string text;
    for (const std::string& flag : flags) text += (text.empty() ? "" : "; ") + flag;
    return text;
}

void add_estimates(const std::vector<Estimate>& estimates, Json& results) {
    for (const char* list : {"at_bound", "not_identifiable"}) results[list] = Json::array();
    results["estimates"] = Json::array();
    for (const Estimate& estimate : estimates) {
        Json entry{{"name", estimate.name}, {"value", estimate.value}, {"standard_error", estimate.standard_error}};
        for (const auto& [key, interval] :
             {std::pair{"profile", estimate.profile}, std::pair{"bootstrap", estimate.bootstrap},
              std::pair{"pairs", estimate.pairs}}) {
            if (interval) entry[key] = {interval->low, interval->high};
        }
        entry["correlations"] = estimate.correlations;
        entry["tied_to"] = estimate.tied_to;
        results["estimates"].push_back(entry);
        if (estimate.at_bound) results["at_bound"].push_back(estimate.name);
        if (!estimate.identifiable) results["not_identifiable"].push_back(estimate.name);
    }
}

Json candidate_results(const FittedCandidate& fitted, const CandidateFit& fit, const FitInputs& inputs) {
    const Candidate& candidate = fitted.candidate;
    Json results{{"free_parameters", candidate.free_parameters()},
                 {"deviance", fitted.deviance},
                 {"procell_distance", fitted.procell_distance},
                 {"hellinger", fitted.hellinger},
                 {"aic", fit.aic},
                 {"bic", fit.bic},
                 {"agreeing_swarms", fit.agreeing_swarms}};
    const std::vector<double> values = candidate.values_at(fit.best.point);
    for (std::size_t i = 0; i < values.size(); ++i) {
        const auto& [population, law, key, range, sample, drifts] = candidate.parameters()[i];
        if (sample) continue;
        Json& owner =
            population ? results["populations"][fitted.model.populations[*population].name] : results["label"];
        (law.empty() ? owner : owner[law])[key] = values[i];
    }
    for (const Population& population : fitted.model.populations) {
        if (!population.cycle) continue;
        const auto [mean, sd] = true_moments(*population.cycle);
        results["populations"][population.name].update({{"true_mean", mean}, {"true_sd", sd}});
    }
    add_estimates(fitted.estimates, results);
    for (std::size_t s = 0; s < inputs.samples.size(); ++s)
        results["samples"].push_back(sample_results(inputs.samples[s], fitted.model, fitted.by_sample[s]));
    return results;
}

std::string answer(const std::vector<FittedCandidate>& all_fitted, const FitResults& findings) {
    const FittedCandidate& best = all_fitted[findings.ranking[0]];
    std::vector<std::string> parts;
    for (const Population& population : best.model.populations) {
        std::string part = fmt::format("{:.1f}% {}", 100 * population.share, population.name);
        if (population.cycle) part += fmt::format(" (a cycle of {:.3g} h)", true_moments(*population.cycle).mean);
        parts.push_back(part);
    }
    std::string text = fmt::format("{} fits {}: the initial cells were {}.", best.candidate.name(),
                                   all_fitted.size() > 1 ? "best" : "thus", listed(parts, "and"));
    if (all_fitted.size() == 1) return text;
    const double lead = findings.fits[findings.ranking[1]].aic - findings.fits[findings.ranking[0]].aic;
    return text + fmt::format(" It leads {} by {:.1f} in AIC, which is {}.",
                              all_fitted[findings.ranking[1]].candidate.name(), lead,
                              lead < 4    ? "too little to choose between them"
                              : lead < 10 ? "some evidence"
                                          : "strong evidence");
}

Figure ranking_figure(const std::vector<FittedCandidate>& all_fitted, const FitResults& findings, int swarms) {
    Table table{{"Candidate", "Free parameters", "Deviance", "ProCell's distance", "Hellinger", "AIC", "BIC",
                 "Swarms that agree"},
                {}};
    for (const std::size_t c : findings.ranking) {
        const FittedCandidate& fitted = all_fitted[c];
        const CandidateFit& fit = findings.fits[c];
        table.rows.push_back({fitted.candidate.name(), std::to_string(fitted.candidate.free_parameters()),
                              fmt::format("{:.1f}", fitted.deviance), fmt::format("{:.3f}", fitted.procell_distance),
                              fmt::format("{:.4f}", fitted.hellinger), fmt::format("{:.1f}", fit.aic),
                              fmt::format("{:.1f}", fit.bic), fmt::format("{} of {}", fit.agreeing_swarms, swarms)});
    }
    return {"Ranking", "Lower is better. AIC and BIC charge for each parameter, and allow for overdispersion.", table};
}

Figure estimates_figure(const FittedCandidate& fitted) {
    Table table{{"Parameter", "Estimate", "Standard error", "Profile", "Bootstrap", "Replicate pairs", "Flags"}, {}};
    for (const Estimate& estimate : fitted.estimates) {
        table.rows.push_back({estimate.name, fmt::format("{:.4g}", estimate.value),
                              fmt::format("{:.3g}", estimate.standard_error), shown(estimate.profile),
                              shown(estimate.bootstrap), shown(estimate.pairs), flags_of(estimate)});
    }
    for (std::ptrdiff_t column = 5; column >= 3; --column) {
        if (table.rows.empty() || !table.rows[0][column].empty()) continue;
        table.columns.erase(table.columns.begin() + column);
        for (auto& row : table.rows) row.erase(row.begin() + column);
    }
    return {"Parameters of " + fitted.candidate.name(),
            "Times in hours; intervals of 95%. A normal law's mean and sd are those before it is cut off at zero, so "
            "its true mean is longer.",
            table};
}

Figure convergence_figure(const FitInputs& inputs, const FitResults& findings) {
    const bool hellinger = inputs.keys.options.objective == Measure::hellinger;
    Plot plot{{"Iteration"}, {hellinger ? "ProCell's distance" : "Deviance", true}, {}};
    for (const std::size_t c : findings.ranking) {
        Curve curve{inputs.for_estimates.candidates[c].name(), findings.fits[c].trace, findings.fits[c].trace};
        std::iota(curve.x.begin(), curve.x.end(), 0);
        for (double& misfit : curve.y) misfit = hellinger ? std::sqrt(misfit / 8) : misfit;
        plot.curves.push_back(std::move(curve));
    }
    return {"Convergence", "Each candidate's best swarm, before the polish.", plot};
}

std::string parameter_table(const std::vector<FittedCandidate>& all_fitted) {
    std::string text =
        "candidate,parameter,value,standard_error,profile_low,profile_high,bootstrap_low,bootstrap_high,"
        "pairs_low,pairs_high,flags\n";
    for (const FittedCandidate& fitted : all_fitted) {
        for (const Estimate& estimate : fitted.estimates) {
            text += fmt::format("{},{},{:.8g},{:.4g},", csv_field(fitted.candidate.name()), csv_field(estimate.name),
                                estimate.value, estimate.standard_error);
            for (const auto& interval : {estimate.profile, estimate.bootstrap, estimate.pairs})
                text += interval ? fmt::format("{:.6g},{:.6g},", interval->low, interval->high) : ",,";
            text += csv_field(flags_of(estimate)) + "\n";
        }
    }
    return text;
}

void warn_of_doubts(const FittedCandidate& best, const FitResults& findings, const FitInputs& inputs, Log& log) {
    if (findings.dispersion > 2) {
        log.warn(
            "the data scatter {:.3g} times more than counting explains. The ranking and the intervals allow for "
            "that, but not for a wrong model.",
            findings.dispersion);
    }
    for (const Estimate& estimate : best.estimates) {
        if (estimate.at_bound) log.warn("{} = {:.4g} is on a bound of the search.", estimate.name, estimate.value);
        if (!estimate.identifiable) log.warn("the data do not determine {}.", estimate.name);
    }
    for (const Sample& sample : inputs.for_estimates.samples) {
        const double scale = best.model.scales[sample.number];
        const double usual = sample.drift.sd * std::numbers::sqrt2;
        if (usual == 0 || std::abs(std::log(scale)) < 3 * usual) continue;
        log.warn(
            "the tube at {} fits with a scale of {:.3g}, which is more than an instrument drifts. If the label fades, "
            "fit label.decay; if a setting was changed, give sample[{}].scale.",
            sample.name, scale, sample.number);
    }
    if (inputs.keys.options.polish && inputs.keys.options.swarms > 1 &&
        findings.fits[findings.ranking[0]].agreeing_swarms == 1)
        log.warn("only one swarm found the best fit, so a better one may exist. Raise fit.swarms.");
    for (const Sample& sample : inputs.samples) warn_of_limits(sample, best.model, inputs.resolution, log);
}

}  // namespace

void report_fit(const FitInputs& inputs, const FitResults& findings, Log& log, Outcome& outcome) {
    std::vector<FittedCandidate> all_fitted;
    for (std::size_t c = 0; c < findings.fits.size(); ++c) all_fitted.push_back(fitted_candidate(c, inputs, findings));
    const FittedCandidate& best = all_fitted[findings.ranking[0]];
    outcome.answer = answer(all_fitted, findings);
    outcome.results = {{"best", best.candidate.name()},
                       {"start", name_of(inputs.keys.start_mode)},
                       {"dispersion", findings.dispersion}};
    for (const std::size_t c : findings.ranking) {
        outcome.results["ranking"].push_back(all_fitted[c].candidate.name());
        outcome.results["candidates"][all_fitted[c].candidate.name()] =
            candidate_results(all_fitted[c], findings.fits[c], inputs);
    }
    for (std::size_t i = 0; i < best.estimates.size(); ++i) {
        const Estimate& estimate = best.estimates[i];
        const std::string& key = best.candidate.parameters()[best.candidate.free()[i]].key;
        if (key == "sd") continue;
        const std::string interval = estimate.profile ? fmt::format(" ({})", shown(estimate.profile)) : "";
        outcome.facts.push_back(
            {estimate.name, fmt::format("{:.3g}{}{}", estimate.value, key == "mean" ? " h" : "", interval)});
    }
    outcome.facts.push_back({"Dispersion", fmt::format("{:.3g}", findings.dispersion)});
    outcome.facts.push_back({"Start", name_of(inputs.keys.start_mode)});
    for (std::size_t s = 0; s < inputs.samples.size(); ++s) {
        const Sample& sample = inputs.samples[s];
        outcome.figures.push_back(histogram_figure(sample, best.model, best.by_sample[s]));
        if (!sample.held_out || !sample.observed) continue;
        const double deviance = sample.observed->deviance(best.by_sample[s].histogram());
        outcome.facts.push_back(
            {"Held out: " + sample.name,
             fmt::format("deviance {:.3g} a bin", deviance / sample.observed->degrees_of_freedom())});
    }
    outcome.figures.push_back(ranking_figure(all_fitted, findings, inputs.keys.options.swarms));
    for (const std::size_t c : findings.ranking) outcome.figures.push_back(estimates_figure(all_fitted[c]));
    outcome.figures.push_back(convergence_figure(inputs, findings));
    warn_of_doubts(best, findings, inputs, log);
    write_tables(inputs.samples, best.model, best.by_sample, outcome);
    outcome.tables["parameters.csv"] = parameter_table(all_fitted);
}

}  // namespace vivace::proliferation
