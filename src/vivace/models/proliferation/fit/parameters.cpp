#include "vivace/models/proliferation/fit/parameters.hpp"

#include <set>

namespace vivace::proliferation {

void FitParameters::Options::declare(Keys& keys) {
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

void FitParameters::OwnCandidate::declare(Keys& keys) {
    keys.add("name", name, "For the results.").required();
    keys.add("population", populations, "Each number is fixed, or { min, max }. A share is free by default.")
        .required();
}

void FitParameters::OwnCandidate::check(Problems& problems) const {
    check_populations(populations, "population", problems);
    if (name.empty() || std::ranges::count(named_candidates(), name) > 0)
        problems.add("name", "must not be empty, nor that of a named candidate.");
}

void FitParameters::declare(Keys& keys) {
    ExperimentKeys::declare(keys);
    keys.add("label", label, "How the label is diluted. Each number is fixed, or { min, max }.");
    keys.add("fit", options, "How to search.");
    keys.add("candidate", own_candidates, "Your own candidates.");
}

void FitParameters::check(Problems& problems) {
    ExperimentKeys::check(problems);
    if (!options.candidates)
        options.candidates.emplace(named_candidates().begin(),
                                   named_candidates().begin() + (own_candidates.empty() ? 4 : 0));
    const std::vector<Candidate> all = candidates();
    if (all.empty()) problems.add("fit.candidates", "is empty, and there is no [[candidate]].");
    std::set<std::string> names;
    for (const Candidate& candidate : all) {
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

std::vector<Candidate> FitParameters::candidates() const {
    std::vector<Candidate> all;
    for (const std::string& name : *options.candidates)
        all.push_back({name, {named_populations(name, options.law), label, start_mode}});
    for (const auto& [name, populations] : own_candidates)
        all.push_back({name, {{populations.begin(), populations.end()}, label, start_mode}});
    return all;
}

}  // namespace vivace::proliferation
