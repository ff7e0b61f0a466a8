#include "vivace/models/receptors/simulate/case.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "vivace/core/text.hpp"
#include "vivace/engine/state/checkpoint.hpp"
#include "vivace/models/receptors/output/units.hpp"
#include "vivace/models/receptors/simulate/simulation.hpp"

namespace vivace::receptors {

void SimulateCase::declare(Keys& keys) {
    parameters.declare(keys);
    declare_start_from(keys);
    declare_changes(keys, parameters.output);
}

ResultUnits SimulateCase::units() const { return simulation_units(); }

bool SimulateCase::gains_from_gpu() const {
    const SystemKeys& system_keys = parameters.system_keys;
    // A step's latency is several times a CPU core's, so a few small replicas cannot repay it.
    const std::array<double, 2> size = system_keys.membrane.size.value_or(std::array<double, 2>{});
    double particles = system_keys.preset || parameters.start_keys ? tnf_2012().particles() : 0;
    if (system_keys.counts) particles += system_keys.counts->of[2].value_or(0);
    for (const auto& species : system_keys.species)
        particles += species.count.value_or(0) + species.density.value_or(0) * size[0] * size[1] * 1e-6;
    return parameters.replicas > 32 || parameters.replicas * particles > 1e5;
}

void SimulateCase::migrate_stored(Json& stored) const {
    if (stored.contains("start")) MeasuredKeys::migrate_stored(stored["start"]);
}

/// A state numbers its particles by species, and says nothing of what those are.
void SimulateCase::check_stored_species(Problems& problems) const {
    const Json stored = read_manifest(checkpoint_in(*start_from)).value("case", Json::object());
    std::vector<std::string> names = stored.contains("preset") ? species_names(tnf_2012()) : std::vector<std::string>();
    for (std::string key; stored.contains(key = fmt::format("species[{}].name", names.size()));)
        names.push_back(stored[key]);
    if (names != species_names(inputs.system))
        problems.add("start_from", "names a run of the species {}. List just these, in that order.",
                     listed(names, "and"));
}

Plan SimulateCase::prepare(const Context& context, Problems& problems) {
    inputs = prepare_inputs(parameters, accuracy, seed, context, problems);
    if (start_from) check_stored_species(problems);
    const System& system = inputs.system;
    const Method& method = inputs.method;
    const int replicas = parameters.replicas;
    const int ranks = context.sharers();
    if (replicas < ranks)
        context.log.warn("Ranks share out replicas, so {} of the {} have no work.", ranks - replicas, ranks);

    Plan plan;
    plan.sizes = {{"particles", fmt::format("{} in each of {} replicas", system.particles(), replicas)},
                  {"steps", fmt::format("{:.4g} of {:g} us", parameters.time.end / method.step, method.step)}};
    if (parameters.start_keys) {
        const StartTable& start = *inputs.start_table;
        plan.sizes.emplace_back(
            "start table", fmt::format("{} rows, {} in the window, {} after merging; {} pushed, {} dropped", start.rows,
                                       start.in_window, start.after_merging, start.pushed, start.dropped));
    }
    const int own = parameters.first_replica(1, ranks);
    const double rows = parameters.time.end / std::max(*parameters.output.every, method.step) + 2;
    const CountLayout layout{static_cast<int>(system.rules.size()), static_cast<int>(system.motifs.size()),
                             *parameters.cluster_sizes};
    plan.memory = {(80.0 * own + 200.0 * std::min(own, context.device.threads())) * system.particles() +
                       layout.width() * rows * (32.0 * replicas + 200),
                   Ensemble::bytes_needed(system, method, own)};
    plan.files = {"ensemble.csv", "replicas.csv", "clusters.csv", "particles.csv", "spatial.csv"};
    for (const std::string& format : parameters.output.trajectory) plan.files.push_back("trajectory." + format);
    return plan;
}

std::unique_ptr<Job> SimulateCase::start(const Context& context) {
    return time_loop(std::make_unique<BrownianSimulation>(parameters, inputs, seed, context), parameters.time.end,
                     parameters.output, context);
}

}  // namespace vivace::receptors
