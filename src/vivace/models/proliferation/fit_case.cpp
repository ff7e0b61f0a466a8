#include "vivace/models/proliferation/fit_case.hpp"

#include <set>

#include "vivace/models/proliferation/forest.hpp"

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
        candidates.push_back({name, {named_populations(name, options.law), label, start_mode}});
    for (const auto& [name, populations] : own_candidates)
        candidates.push_back({name, {{populations.begin(), populations.end()}, label, start_mode}});
    if (candidates.empty()) problems.add("fit.candidates", "is empty, and there is no [[candidate]].");
    std::set<std::string> names;
    for (const Candidate& candidate : candidates) {
        if (!names.insert(candidate.name()).second) problems.add("", "has two candidates \"{}\".", candidate.name());
    }
    for (std::size_t i = 0; i < sample_keys.size(); ++i) {
        if (!sample_keys[i].file) problems.add(fmt::format("sample[{}].file", i), "is missing; a fit needs it.");
    }
    if (std::ranges::all_of(sample_keys, [](const SampleKeys& keys) { return keys.held_out || keys.time == 0; }))
        problems.add("sample", "needs one after time 0 that is not held out.");
}

int FitCase::degrees_of_freedom() const {
    int total = 0;
    for (const Sample& sample : fitted) total += sample.observed->degrees_of_freedom();
    return total;
}

Plan FitCase::prepare(const Context& context, Problems& problems) {
    Plan plan = load(context, problems, candidates[0].fits_label());
    fitted.clear();
    pairs.clear();
    for (std::size_t s = 0; s < samples.size(); ++s) {
        if (samples[s].held_out) continue;
        fitted.push_back(samples[s]);
        const auto is_replicate = [&](const SampleKeys& keys) {
            return !keys.held_out && keys.time == sample_keys[s].time;
        };
        const std::size_t starts = sample_keys[s].initial ? 1 : initials.size();
        if (starts == 1 && std::ranges::count_if(sample_keys, is_replicate) == 1) continue;
        for (std::size_t i = 0; i < starts; ++i)
            pairs.push_back({sample_keys[s].initial ? std::nullopt : std::optional(i), s});
    }
    for (const Candidate& candidate : candidates) {
        if (static_cast<int>(candidate.dimensions()) < degrees_of_freedom()) continue;
        problems.add("bins.count", "is too low for the {} free parameters of {}.", candidate.dimensions(),
                     candidate.name());
    }
    if (options.method == Source::simulation) {
        check_simulated(problems);
        plan.memory = {plan.memory.host + counter_bytes(), counter_bytes()};
    }
    warn_of_confounding(context.log);
    plan.sizes.emplace_back("candidates", std::to_string(candidates.size()));
    plan.files.emplace_back("parameters.csv");
    return plan;
}

void FitCase::check_simulated(Problems& problems) const {
    if (candidates[0].fits_label()) return problems.add("label", "must be fixed when fit.method is \"simulation\".");
    double divisions = 0;
    for (const Candidate& candidate : candidates) {
        // At worst all founders are of one population, at its shortest cycle and with any death rate that it may have.
        Hypothesis worst = candidate.outline();
        const Hypothesis highest = candidate.hypothesis_at(Point(candidate.dimensions(), 1.0));
        for (std::size_t k = 0; k < worst.populations.size(); ++k) {
            worst.populations[k].share = 1;
            worst.populations[k].death_rate = highest.populations[k].death_rate;
        }
        for (const Sample& sample : fitted) divisions += check_simulation(worst, sample.dilution, problems);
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
    for (const Candidate& candidate : candidates)
        populations = std::max(populations, candidate.outline().populations.size());
    std::size_t counters = 0;
    for (const Sample& sample : fitted) {
        counters += std::min<std::size_t>(sample.dilution.founders().rows().size(), 4096) *
                    (sample.dilution.last_visible(candidates[0].outline().label) + 1);
    }
    return 8.0 * options.swarm.particles * static_cast<double>(populations * counters);
}

void FitCase::warn_of_confounding(Log& log) const {
    const auto at_first_time = [&](const Sample& sample) {
        return sample.dilution.time() == fitted[0].dilution.time();
    };
    if (!std::ranges::all_of(fitted, at_first_time)) return;
    for (const Candidate& candidate : candidates) {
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
