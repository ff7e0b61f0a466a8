#include "vivace/models/proliferation/fit/estimates.hpp"

#include "vivace/models/proliferation/fit/uncertainty.hpp"

namespace vivace::proliferation {
namespace {

std::vector<double> of_each(const Columns& refits, std::size_t parameter) {
    std::vector<double> values;
    for (const auto& refit : refits) values.push_back(refit[parameter]);
    return values;
}

std::vector<Estimate> estimates_of(const Candidate& candidate, const CandidateFit& fit, const Columns& covariance) {
    const std::vector<double> values = candidate.values_at(fit.best.point);
    const std::vector<std::size_t>& free = candidate.free();
    const auto is_share = [&](std::size_t i) { return candidate.parameters()[free[i]].is_share(); };
    std::vector<Estimate> estimates;
    for (std::size_t i = 0; i < free.size(); ++i) {
        const Range& range = candidate.parameters()[free[i]].range;
        Estimate estimate{candidate.name_of(free[i]), values[free[i]], std::sqrt(covariance[i][i])};
        estimate.at_bound = std::abs(range.fraction_of(estimate.value) - 0.5) > 0.5 - 1e-6;
        if (!fit.profiles.empty()) estimate.profile = fit.profiles[i];
        const double reach = 2 * estimate.standard_error;
        const Interval allowed = estimate.profile.value_or(Interval{estimate.value - reach, estimate.value + reach});
        estimate.identifiable = range.fraction_of(allowed.high) - range.fraction_of(allowed.low) < 0.9;
        for (std::size_t j = 0; j < free.size(); ++j) {
            estimate.correlations.push_back(covariance[i][j] / std::sqrt(covariance[i][i] * covariance[j][j]));
            const bool by_their_sum = is_share(i) && is_share(j) && candidate.is_dependent(free[std::max(i, j)]);
            if (i != j && !by_their_sum && std::abs(estimate.correlations[j]) > 0.95)
                estimate.tied_to.push_back(candidate.name_of(free[j]));
        }
        estimates.push_back(std::move(estimate));
    }
    return estimates;
}

}  // namespace

FittedCandidate fitted_candidate(std::size_t candidate, const FitInputs& inputs, const FitResults& findings) {
    const CandidateFit& fit = findings.fits[candidate];
    Candidate named = inputs.for_estimates.candidates[candidate];
    named.order_names(fit.best.point);
    const Candidate& drifting = inputs.for_intervals.candidates[candidate];
    const double dispersion = std::max(findings.dispersion, 1.0);
    Misfit misfit = inputs.misfit(inputs.for_intervals.samples, dispersion);
    const Columns covariance =
        parameter_covariance(drifting, misfit, carried_over(fit.best.point, named, drifting), dispersion);
    FittedCandidate fitted{named, named.model_at(fit.best.point), estimates_of(named, fit, covariance), {}};
    for (std::size_t i = 0; i < named.free().size() && candidate == findings.ranking[0]; ++i) {
        Estimate& estimate = fitted.estimates[i];
        if (!findings.bootstrap.empty()) estimate.bootstrap = central_95(of_each(findings.bootstrap, named.free()[i]));
        if (findings.pairs.empty()) continue;
        const std::vector<double> values = of_each(findings.pairs, named.free()[i]);
        estimate.pairs = {std::ranges::min(values), std::ranges::max(values)};
    }
    double cells = 0;
    for (const Sample& sample : inputs.samples) {
        fitted.by_sample.push_back(
            expected_observables(fitted.model, sample.dilution_under(fitted.model), inputs.resolution));
        if (sample.held_out || !sample.observed) continue;
        const std::vector<double> expected = fitted.by_sample.back().histogram();
        fitted.deviance += sample.observed->deviance(expected);
        fitted.procell_distance = std::hypot(fitted.procell_distance, sample.observed->procell_distance(expected));
        cells += sample.observed->cells();
    }
    fitted.hellinger = fitted.procell_distance / std::sqrt(cells);
    return fitted;
}

}  // namespace vivace::proliferation
