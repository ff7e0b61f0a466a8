#include "vivace/models/proliferation/fit/case.hpp"

#include <set>

#include "vivace/models/proliferation/lineages/simulator.hpp"

namespace vivace::proliferation {

void FitCase::Options::declare(Keys& keys) {
    keys.add("candidates", candidates,
             "Named ones, made of proliferating, quiescent, slow, intermediate and fast cells. By default the first "
             "four, unless there is a [[candidate]].")
        .choices(named_candidates())
        .or_single();
    keys.add("law", law, "Of the named candidates' cycle times.").choices({"normal", "lognormal", "gamma"});
    keys.add("objective", objective, "What is minimized; both are reported.").choices({"deviance", "hellinger"});
    keys.add("method", method, "How the swarms get a histogram. The polish and the ranking are always exact.")
        .choices({"exact", "simulation"});
    keys.add("swarms", swarms, "Independent searches for each candidate.").at_least(1).at_most(1e4);
    keys.add("particles", swarm.particles, "In a swarm.").at_least(2).at_most(1e4);
    keys.add("iterations", swarm.iterations, "Of a swarm.").at_least(1).at_most(1e5);
    keys.add("polish", polish, "Refine each swarm's best point. Without it there are no intervals.");
    keys.add("profile", profile, "Find profile intervals, for every candidate.");
    keys.add("bootstrap", bootstrap, "Resampled fits of the best candidate.").at_least(0).at_most(1e5);
    keys.add(
            "scale_sd", scale_sd,
            "How much the instrument drifts: the standard deviation of the logarithm of each tube's scale. With 0, all "
            "tubes are measured alike.")
        .at_least(0)
        .at_most(0.2);
    keys.add("max_divisions", max_divisions, "Simulated swarms that may take more are refused.").above(0);
}

void FitCase::OwnCandidate::declare(Keys& keys) {
    keys.add("name", name, "For the results.").required();
    keys.add("population", populations, "Each number is fixed, or { min, max }. A share is free by default.")
        .required();
}

void FitCase::OwnCandidate::check(Problems& problems) const {
    check_populations(populations, "population", problems);
    if (name.empty() || std::ranges::count(named_candidates(), name) > 0)
        problems.add("name", "must not be empty, nor that of a named candidate.");
}

void FitCase::declare(Keys& keys) {
    ExperimentCase::declare(keys);
    keys.add("label", label, "How the label is diluted. Each number is fixed, or { min, max }.");
    keys.add("fit", options, "How to search.");
    keys.add("candidate", own_candidates, "Your own candidates.");
}

void FitCase::check(Problems& problems) {
    ExperimentCase::check(problems);
    if (!options.candidates)
        options.candidates.emplace(named_candidates().begin(),
                                   named_candidates().begin() + (own_candidates.empty() ? 4 : 0));
    for (const std::string& name : *options.candidates)
        candidates_.push_back({name, {named_populations(name, options.law), label, start_mode}});
    for (const auto& [name, populations] : own_candidates)
        candidates_.push_back({name, {{populations.begin(), populations.end()}, label, start_mode}});
    if (candidates_.empty()) problems.add("fit.candidates", "is empty, and there is no [[candidate]].");
    std::set<std::string> names;
    for (const Candidate& candidate : candidates_) {
        if (!names.insert(candidate.name()).second) problems.add("", "has two candidates \"{}\".", candidate.name());
    }
    for (std::size_t i = 0; i < sample_keys.size(); ++i) {
        if (!sample_keys[i].file) problems.add(fmt::format("sample[{}].file", i), "is missing; a fit needs it.");
        const std::optional<Positive>& scale = sample_keys[i].scale;
        if (scale && !scale->value && (sample_keys[i].held_out || options.method == Source::simulation))
            problems.add(fmt::format("sample[{}].scale", i), "must be one number if it is held out or simulated.");
    }
    if (std::ranges::all_of(sample_keys, [](const SampleKeys& keys) { return keys.held_out || keys.time == 0; }))
        problems.add("sample", "needs one after time 0 that is not held out.");
}

Misfit FitCase::misfit(const std::vector<Sample>& fitted, double dispersion) const {
    Misfit weighed(fitted, options.objective, resolution());
    weighed.weigh_drifts(dispersion);
    return weighed;
}

int FitCase::degrees_of_freedom() const {
    int total = 0;
    for (const Sample& sample : for_estimates.samples) total += sample.observed->degrees_of_freedom();
    return total;
}

std::vector<Candidate::Scale> FitCase::scale_ranges() {
    const double reach = std::exp(12 * options.scale_sd);
    std::vector<Candidate::Scale> scales;
    for (const Sample& sample : samples) {
        std::optional<Positive>& given = sample_keys[sample.number].scale;
        const bool is_fitted = sample.observed && !sample.held_out;
        if (!given && is_fitted && changes_voltage(sample.number) && options.method == Source::exact) {
            Positive& unknown = given.emplace();
            unknown.min = 0.125;
            unknown.max = 8;
            unknown.scale = Adjustable::Scale::log;
        }
        const bool drifts = !given && is_fitted && options.scale_sd > 0;
        const Range stated{sample.dilution.scale(), sample.dilution.scale()};
        scales.push_back({.range = drifts               ? Range{1 / reach, reach, true}
                                   : given && is_fitted ? given->range()
                                                        : stated,
                          .drifts = drifts});
    }
    return scales;
}

void FitCase::find_pairs() {
    pairs.clear();
    const std::vector<Sample>& fitted = for_estimates.samples;
    for (const Sample& sample : fitted) {
        const auto is_replicate = [&](const Sample& other) { return other.dilution.time() == sample.dilution.time(); };
        const bool has_own = sample_keys[sample.number].initial.has_value();
        const std::size_t starts = has_own ? 1 : initials.size();
        if (starts == 1 && std::ranges::count_if(fitted, is_replicate) == 1) continue;
        for (std::size_t i = 0; i < starts; ++i)
            pairs.push_back({.initial = has_own ? std::nullopt : std::optional(i), .sample = sample.number});
    }
}

Plan FitCase::prepare(const Context& context, Problems& problems) {
    Plan plan = load(context, problems);
    const std::vector<Candidate::Scale> scales = scale_ranges();
    const std::vector<Sample> sharp = samples;
    const bool is_all_fixed = !candidates_[0].fits_label() &&
                              std::ranges::all_of(scales, [](const auto& scale) { return scale.range.fixed(); });
    std::vector<Sample> smooth = is_all_fixed ? sharp : make_samples(true);
    for (Sample& sample : smooth) {
        if (!scales[sample.number].drifts) continue;
        const auto sharer = std::ranges::find(sample_keys, sample_keys[sample.number].initial, &SampleKeys::initial);
        sample.drift = {
            .sd = options.scale_sd, .center = 0, .initial = static_cast<std::size_t>(sharer - sample_keys.begin())};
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
    const bool by_deviance = options.objective == Measure::deviance;
    const bool frees_a_scale =
        std::ranges::any_of(scales, [](const auto& scale) { return !scale.drifts && !scale.range.fixed(); });
    if (by_deviance || frees_a_scale || candidates_[0].fits_label()) samples = smooth;
    for_swarms = problem_of(options.method == Source::simulation ? sharp : samples, false);
    for_estimates = problem_of(samples, by_deviance);
    for_intervals = problem_of(smooth, true);
    if (std::ranges::all_of(for_estimates.samples, [](const Sample& sample) { return sample.dilution.time() == 0; }))
        problems.add("sample", "has none with cells after time 0 that is not held out.");
    problems.raise();

    find_pairs();
    for (const Candidate& candidate : for_estimates.candidates) {
        if (static_cast<int>(candidate.free_parameters()) < degrees_of_freedom()) continue;
        problems.add("bins.count", "is too low for the {} free parameters of {}.", candidate.free_parameters(),
                     candidate.name());
    }
    if (options.method == Source::simulation) {
        check_simulated(problems);
        plan.memory = {plan.memory.host + counter_bytes(), counter_bytes()};
    }
    warn_of_confounding(context.log);
    plan.sizes.emplace_back("candidates", std::to_string(candidates_.size()));
    plan.files.emplace_back("parameters.csv");
    return plan;
}

void FitCase::check_simulated(Problems& problems) const {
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
    divisions *= (options.swarm.iterations + 1.0) * options.swarm.particles * options.swarms;
    if (divisions <= options.max_divisions) return;
    problems.add("fit.max_divisions",
                 "is {:.3g}, but these swarms may take {:.3g} divisions. Raise it, or use the "
                 "exact method.",
                 options.max_divisions, divisions);
}

double FitCase::counter_bytes() const {
    std::size_t populations = 0;
    for (const Candidate& candidate : candidates_)
        populations = std::max(populations, candidate.outline().populations.size());
    std::size_t counters = 0;
    for (const Sample& sample : for_swarms.samples) {
        counters += std::min<std::size_t>(sample.dilution.founders().rows().size(), 4096) *
                    (sample.dilution.last_visible(candidates_[0].outline().label) + 1);
    }
    return 8.0 * options.swarm.particles * static_cast<double>(populations * counters);
}

void FitCase::warn_of_confounding(Log& log) const {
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
