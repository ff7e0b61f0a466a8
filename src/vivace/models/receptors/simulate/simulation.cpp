#include "vivace/models/receptors/simulate/simulation.hpp"

#include <nlohmann/json.hpp>

#include "vivace/comm/collectives.hpp"
#include "vivace/core/error.hpp"
#include "vivace/models/receptors/dynamics/place_all.hpp"
#include "vivace/models/receptors/simulate/report.hpp"

namespace vivace::receptors {
namespace {

std::unique_ptr<Ensemble> placed_ensemble(const SimulateInputs& inputs, const Ensemble::Options& options,
                                          const Context& context) {
    std::unique_ptr<Ensemble> ensemble;
    fail_together(context.ranks, [&] {
        ensemble = Ensemble::make(inputs.system, inputs.method, options, context.device);
        place_all(*ensemble, inputs.system, inputs.start_table->particles, options, context.device);
    });
    return ensemble;
}

/// What a state's coordinates mean.
Json arrangement_of(const System& system, int replicas) {
    Json counts = Json::array();
    for (const Species& species : system.species) counts.push_back(species.count);
    return {{"replicas", replicas},
            {"counts", counts},
            {"size", system.membrane.size},
            {"periodic", system.membrane.periodic()}};
}

}  // namespace

BrownianSimulation::BrownianSimulation(const SimulateParameters& parameters, const SimulateInputs& inputs,
                                       std::uint64_t seed, const Context& context)
    : parameters_(parameters),
      inputs_(inputs),
      seed_(seed),
      context_(context),
      ensemble_(placed_ensemble(inputs,
                                {.replicas = end_replica() - first_replica(),
                                 .seed = seed,
                                 .first_replica = first_replica(),
                                 .sizes = *parameters.cluster_sizes},
                                context)),
      record_(inputs.system, ensemble_->layout(), parameters.replicas),
      trajectory_(inputs.system, {.formats = parameters.output.trajectory,
                                  .every = *parameters.output.frames_every,
                                  .step = inputs.method.step,
                                  .end = parameters.time.end}) {}

void BrownianSimulation::advance(double until) {
    const Method& method = inputs_.method;
    std::int64_t target = std::llround(until / method.step);
    if (!reached(static_cast<double>(target) * method.step, until)) ++target;
    // A pause falls between two top spans, where the run would have been in step anyway.
    const std::int64_t allowed = spans_per_pause_ * method.steps_of(method.levels - 1);
    const std::int64_t taken = std::clamp<std::int64_t>(target - steps(), 0, allowed);
    const Stopwatch watch;
    const StepCounters tally = ensemble_->advance(clock_, clock_ + taken);
    const double seconds = std::ranges::max(all_gather(context_.ranks, watch.seconds()));
    tally_ += all_sum(context_.ranks, tally);
    clock_ += taken;
    if (seconds < 0.25 && taken == allowed) spans_per_pause_ *= 4;
    if (seconds > 2) spans_per_pause_ = (spans_per_pause_ + 1) / 2;
}

Simulation::Row BrownianSimulation::observe() {
    record_.add(time(), all_join(context_.ranks, ensemble_->count()));
    Row row;
    for (const CountHistory::Column& column : record_.columns())
        row.emplace_back(column.dotted(), record_.estimate(column.place, record_.times().size() - 1).mean);
    return row;
}

/// The kernels keep poses in fixed point, so these are copies: a row for each replica.
std::vector<StateArray> BrownianSimulation::arrays() {
    std::vector<double> numbers;
    for (int replica = first_replica(); replica < end_replica(); ++replica) {
        for (const Pose& pose : poses(replica)) numbers.insert(numbers.end(), {pose.x, pose.y, pose.angle});
    }
    const Buffer<double> buffer(context_.device, numbers);
    const auto replicas = static_cast<std::size_t>(end_replica() - first_replica());
    const std::size_t particles = replicas > 0 ? numbers.size() / 3 / replicas : 0;
    std::vector<StateArray> all;
    for (const char* name : {"x", "y", "angle"}) {
        all.push_back({name,
                       buffer.memory(),
                       NumberType::of<double>(),
                       all.size(),
                       {replicas, particles},
                       {3 * static_cast<std::int64_t>(particles), 3}});
    }
    return all;
}

void BrownianSimulation::record(std::size_t /*output*/, ResultsFolder* folder) {
    if (!trajectory_.is_due(time())) return;
    on_root(context_.ranks, [&] { trajectory_.write(time(), poses(0), *folder); });
    trajectory_.count(steps());
}

void BrownianSimulation::conclude(Outcome& outcome, const History& history) {
    // Rows that a caller has asked for between outputs count nowhere.
    const CountHistory outputs = record_.at_times(history.series.column("time"));
    // A run that stops between two output times reports the state that it stopped in, and keeps no row of it.
    CountHistory record = outputs;
    if (record.times().empty() || record.times().back() < time())
        record.add(time(), all_join(context_.ranks, ensemble_->count()));
    conclude_run({.parameters = parameters_,
                  .inputs = inputs_,
                  .seed = seed_,
                  .simulation = *this,
                  .outputs = outputs,
                  .record = record,
                  .context = context_},
                 outcome);
}

void BrownianSimulation::state(Archive& archive) {
    const Json own = arrangement_of(inputs_.system, parameters_.replicas);
    Json arrangement = own;
    archive.value("arrangement", arrangement);
    if (arrangement != own) {
        throw InputError(
            "start_from names a run with other replicas, counts or another membrane: {}, not {}. To add or "
            "remove particles, name its particles.csv as start.file.",
            arrangement.dump(), own.dump());
    }
    archive.value("clock", clock_);
    ensemble_->state(archive);
    if (archive.purpose() == Archive::Purpose::start_from) {
        first_step_ = clock_;
        return;
    }
    archive.value("first_step", first_step_);
    archive.value("fine_steps", tally_.fine_steps);
    archive.value("leaps", tally_.leaps);
    archive.value("misses", tally_.misses);
    archive.value("clamps", tally_.clamps);
    record_.state(archive);
    trajectory_.state(archive);
}

}  // namespace vivace::receptors
