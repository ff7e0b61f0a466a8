#include "vivace/models/proliferation/fit/inputs.hpp"

#include "vivace/models/proliferation/lineages/simulator.hpp"

namespace vivace::proliferation {

FitInputs::FitInputs(FitParameters& parameters, Accuracy accuracy, const Context& context, Problems& problems)
    : keys(parameters),
      experiment(parameters, context, problems),
      resolution(resolution_for(accuracy)),
      samples(experiment.samples()),
      candidates_(parameters.candidates()) {
    pose_problems(scale_ranges(parameters), context);
    if (std::ranges::all_of(for_estimates.samples, [](const Sample& sample) { return sample.dilution.time() == 0; }))
        problems.add("sample", "has none with cells after time 0 that is not held out.");
    problems.raise();

    find_pairs();
    for (const Candidate& candidate : for_estimates.candidates) {
        if (static_cast<int>(candidate.free_parameters()) < degrees_of_freedom()) continue;
        problems.add("bins.count", "is too low for the {} free parameters of {}.", candidate.free_parameters(),
                     candidate.name());
    }
    if (keys.options.method == FitParameters::Source::simulation) check_simulated(problems);
    warn_of_confounding(context.log);
}

Plan FitInputs::plan() const {
    Plan plan = experiment.plan();
    if (keys.options.method == FitParameters::Source::simulation) {
        plan.memory.device = counter_bytes();
        plan.memory.host += plan.memory.device;
    }
    plan.sizes.emplace_back("candidates", std::to_string(candidates_.size()));
    plan.files.emplace_back("parameters.csv");
    return plan;
}

Misfit FitInputs::misfit(const std::vector<Sample>& fitted, double dispersion) const {
    Misfit weighed(fitted, keys.options.objective, resolution);
    weighed.weigh_drifts(dispersion);
    return weighed;
}

int FitInputs::degrees_of_freedom() const {
    int total = 0;
    for (const Sample& sample : for_estimates.samples) total += sample.observed->degrees_of_freedom();
    return total;
}

std::vector<Candidate::Scale> FitInputs::scale_ranges(FitParameters& parameters) const {
    const double reach = std::exp(12 * keys.options.scale_sd);
    std::vector<Candidate::Scale> scales;
    for (const Sample& sample : samples) {
        std::optional<Positive>& given = parameters.sample_keys[sample.number].scale;
        const bool is_fitted = sample.observed && !sample.held_out;
        if (!given && is_fitted && experiment.tubes().chases[sample.number].changes_voltage &&
            keys.options.method == FitParameters::Source::exact) {
            Positive& unknown = given.emplace();
            unknown.min = 0.125;
            unknown.max = 8;
            unknown.scale = Adjustable::Scale::log;
        }
        const bool drifts = !given && is_fitted && keys.options.scale_sd > 0;
        const Range stated{sample.dilution.scale(), sample.dilution.scale()};
        scales.push_back({.range = drifts               ? Range{1 / reach, reach, true}
                                   : given && is_fitted ? given->range()
                                                        : stated,
                          .drifts = drifts});
    }
    return scales;
}

void FitInputs::find_pairs() {
    pairs.clear();
    const std::vector<Sample>& fitted = for_estimates.samples;
    for (const Sample& sample : fitted) {
        const auto is_replicate = [&](const Sample& other) { return other.dilution.time() == sample.dilution.time(); };
        const bool has_own = keys.sample_keys[sample.number].initial.has_value();
        const std::size_t starts = has_own ? 1 : experiment.tubes().initials.size();
        if (starts == 1 && std::ranges::count_if(fitted, is_replicate) == 1) continue;
        for (std::size_t i = 0; i < starts; ++i)
            pairs.push_back({.initial = has_own ? std::nullopt : std::optional(i), .sample = sample.number});
    }
}

void FitInputs::pose_problems(const std::vector<Candidate::Scale>& scales, const Context& context) {
    const std::vector<Sample>& sharp = experiment.samples();
    const bool is_all_fixed = !candidates_[0].fits_label() &&
                              std::ranges::all_of(scales, [](const auto& scale) { return scale.range.fixed(); });
    std::vector<Sample> smooth = is_all_fixed ? sharp : experiment.smooth_samples(context);
    for (Sample& sample : smooth) {
        if (!scales[sample.number].drifts) continue;
        const auto sharer = std::ranges::find(keys.sample_keys, keys.sample_keys[sample.number].initial,
                                              &ExperimentKeys::SampleKeys::initial);
        sample.drift = {.sd = keys.options.scale_sd,
                        .center = 0,
                        .initial = static_cast<std::size_t>(sharer - keys.sample_keys.begin())};
    }
    const auto problem_of = [&](std::vector<Sample> all, bool with_drift) {
        std::erase_if(all, [](const Sample& sample) { return sample.held_out || !sample.observed; });
        Problem problem{.candidates = {}, .samples = std::move(all)};
        for (const Candidate& plain : candidates_) {
            const Candidate scaled = plain.with_scales(scales);
            problem.candidates.push_back(with_drift ? scaled : scaled.without_drift());
        }
        return problem;
    };
    const bool by_deviance = keys.options.objective == Measure::deviance;
    const bool frees_a_scale =
        std::ranges::any_of(scales, [](const auto& scale) { return !scale.drifts && !scale.range.fixed(); });
    if (by_deviance || frees_a_scale || candidates_[0].fits_label()) samples = smooth;
    for_swarms = problem_of(keys.options.method == FitParameters::Source::simulation ? sharp : samples, false);
    for_estimates = problem_of(samples, by_deviance);
    for_intervals = problem_of(smooth, true);
}

void FitInputs::check_simulated(Problems& problems) const {
    if (candidates_[0].fits_label()) return problems.add("label", "must be fixed when fit.method is \"simulation\".");
    double divisions = 0;
    for (const Candidate& candidate : candidates_) {
        // At worst all founders are of one population, at its shortest cycle and with any death rate that it may have.
        PopulationModel worst = candidate.outline();
        const PopulationModel highest = candidate.model_at(CubePoint(candidate.dimensions(), 1.0));
        for (std::size_t k = 0; k < worst.populations.size(); ++k) {
            worst.populations[k].share = 1;
            worst.populations[k].death_rate = highest.populations[k].death_rate;
        }
        for (const Sample& sample : for_swarms.samples) divisions += check_simulation(worst, sample.dilution, problems);
    }
    divisions *= (keys.options.swarm.iterations + 1.0) * keys.options.swarm.particles * keys.options.swarms;
    if (divisions <= keys.options.max_divisions) return;
    problems.add("fit.max_divisions",
                 "is {:.3g}, but these swarms may take {:.3g} divisions. Raise it, or use the "
                 "exact method.",
                 keys.options.max_divisions, divisions);
}

double FitInputs::counter_bytes() const {
    std::size_t populations = 0;
    for (const Candidate& candidate : candidates_)
        populations = std::max(populations, candidate.outline().populations.size());
    std::size_t counters = 0;
    for (const Sample& sample : for_swarms.samples) {
        counters += std::min<std::size_t>(sample.dilution.founders().rows().size(), 4096) *
                    (sample.dilution.last_visible(candidates_[0].outline().label) + 1);
    }
    return 8.0 * keys.options.swarm.particles * static_cast<double>(populations * counters);
}

void FitInputs::warn_of_confounding(Log& log) const {
    const std::vector<Sample>& fitted = for_estimates.samples;
    const auto at_first_time = [&](const Sample& sample) {
        return sample.dilution.time() == fitted[0].dilution.time();
    };
    if (!std::ranges::all_of(fitted, at_first_time)) return;
    for (const Candidate& candidate : candidates_) {
        for (const std::size_t i : candidate.free()) {
            const Candidate::Parameter& parameter = candidate.parameters()[i];
            if (parameter.key != "death_rate" && parameter.key != "newborn_loss" && parameter.law != "lifetime")
                continue;
            log.warn("{} fits {} to a single time, where death looks like a smaller share or a slower cycle.",
                     candidate.name(), candidate.name_of(i));
        }
    }
}

}  // namespace vivace::proliferation
