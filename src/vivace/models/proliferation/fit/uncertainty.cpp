#include "vivace/models/proliferation/fit/uncertainty.hpp"

#include <boost/random/normal_distribution.hpp>

namespace vivace::proliferation {

Columns parameter_covariance(const Candidate& candidate, Misfit& misfit, const CubePoint& point, double dispersion) {
    const Residuals free_values = [&](const CubePoint& at, const CubePoint& /*anchor*/) {
        const std::vector<double> values = candidate.values_at(at);
        std::vector<double> chosen;
        for (const std::size_t i : candidate.free()) chosen.push_back(values[i] * std::sqrt(dispersion));
        return chosen;
    };
    return covariance(jacobian(misfit.root_counts_of(candidate), point), jacobian(free_values, point));
}

Interval profile_interval(const Candidate& candidate, Misfit& misfit, const Minimum& best, std::size_t parameter,
                          double dispersion) {
    const std::vector<double> estimates = candidate.values_at(best.point);
    const Range& range = candidate.parameters()[parameter].range;
    const double rise = chi_square_95 * dispersion;
    const std::size_t index = std::ranges::find(candidate.free(), parameter) - candidate.free().begin();
    const double error = std::sqrt(parameter_covariance(candidate, misfit, best.point, dispersion)[index][index]);
    const auto limit = [&](double bound) {
        std::vector<double> start = estimates;
        const auto profile = [&](double value) {
            const Candidate held = candidate.holding(parameter, value);
            const Minimum found =
                levenberg_marquardt(misfit.residuals_of(held), held.point_of(start), {.tolerance = 1e-6});
            if (found.value - best.value < rise) start = held.values_at(found.point);  // stay in this valley
            return found.value - best.value;
        };
        return profile_limit(profile, estimates[parameter], bound, std::min((range.high - range.low) / 20, error),
                             rise);
    };
    return {limit(range.low), limit(range.high)};
}

std::vector<Sample> resampled(const std::vector<Sample>& samples, const PopulationModel& model, Resolution resolution,
                              double dispersion, RandomStream random) {
    const RandomStream for_starts{random(), 0, random(), random()};
    const std::uint64_t drift_seed = random();
    std::vector<Sample> drawn;
    for (const Sample& sample : samples) {
        std::vector<Histogram::Row> rows = sample.dilution.founders().rows();
        std::vector<double> counts(rows.size());
        std::ranges::transform(rows, counts.begin(), &Histogram::Row::count);
        RandomStream same_for_all = for_starts;  // samples that share a start share its error too
        const double founders = sum_of(counts);
        counts = draw_multinomial(std::clamp(founders, 1.0, 1e15), counts, same_for_all);
        for (std::size_t i = 0; i < rows.size(); ++i) rows[i].count = counts[i];

        std::vector<double> expected =
            expected_observables(model, sample.dilution_under(model), resolution).histogram();
        expected.pop_back();
        const double cells = std::clamp(sample.observed->cells() / dispersion, 1.0, 1e15);
        Sample& again = drawn.emplace_back(sample);
        again.dilution = sample.dilution.with_founders(Histogram(std::move(rows)));
        again.observed.emplace(draw_multinomial(cells, expected, random), sample.dilution.cytometer());
        if (sample.drift.sd == 0) continue;
        // Moving what is expected of the scale, and not the data, is the same to the fit.
        RandomStream of_initial{drift_seed, 0, static_cast<std::uint32_t>(sample.drift.initial)};
        const double drift =
            boost::random::normal_distribution<>()(random) - boost::random::normal_distribution<>()(of_initial);
        again.drift.center = std::log(model.scales[sample.number]) + drift * sample.drift.sd;
    }
    return drawn;
}

}  // namespace vivace::proliferation
