#include "vivace/models/proliferation/forward/inputs.hpp"

#include "vivace/models/proliferation/forward/levels.hpp"
#include "vivace/models/proliferation/lineages/simulator.hpp"

namespace vivace::proliferation {

ForwardInputs::ForwardInputs(ForwardParameters& parameters, Accuracy accuracy, const Context& context,
                             Problems& problems)
    : experiment(parameters, context, problems), model(parameters.model()), resolution(resolution_for(accuracy)) {
    for (const Sample& sample : samples()) {
        if (std::isfinite(expected_divisions(model, sample.dilution))) continue;
        problems.add(fmt::format("sample[{}].time", sample.number),
                     "allows absurdly many divisions: over {} generations. Check the units of the cycle times, or set "
                     "a threshold below which cells are not followed.",
                     deepest_generation);
    }
    problems.raise();
}

Plan ForwardInputs::plan() const {
    Plan plan = experiment.plan();
    for (std::size_t i = 0; i < samples().size(); ++i) {
        if (has_levels(i)) plan.files.push_back(levels_file(i));
    }
    return plan;
}

ReplicaWork replica_work(const ReplicaKeys& keys, const ForwardInputs& inputs, Problems& problems) {
    double divisions = 0;
    double fewest_founders = std::numeric_limits<double>::infinity();
    double work = 0;
    for (const Sample& sample : inputs.samples()) {
        divisions += check_simulation(inputs.model, sample.dilution, problems);
        work += sample.dilution.founders().cells();
        fewest_founders = std::min(fewest_founders, sample.dilution.founders().cells());
    }
    if (divisions * keys.replicas > keys.max_divisions) {
        problems.add("max_divisions",
                     "is {:.3g}, but this job would take {:.3g} divisions. Raise it, set a threshold, or use "
                     "task = \"predict\", whose cost does not grow with them.",
                     keys.max_divisions, divisions * keys.replicas);
    }
    problems.raise();
    work += divisions;
    const auto parts = static_cast<std::uint32_t>(std::max(1.0, std::min({work / 2e7, fewest_founders, 1024.0})));
    return {.replicas = keys.replicas, .divisions = divisions, .work = work, .parts = parts};
}

}  // namespace vivace::proliferation
