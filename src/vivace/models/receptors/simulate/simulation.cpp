#include "vivace/models/receptors/simulate/simulation.hpp"

#include <nlohmann/json.hpp>

#include "vivace/comm/collectives.hpp"
#include "vivace/core/error.hpp"
#include "vivace/device/for_each.hpp"
#include "vivace/models/receptors/simulate/report.hpp"

namespace vivace::receptors {
namespace {

std::unique_ptr<Ensemble> placed_ensemble(const SimulateCase& parameters, const Context& context, int first, int end) {
    const Ensemble::Options options{end - first, static_cast<std::uint64_t>(parameters.seed), first,
                                    *parameters.cluster_sizes};
    std::unique_ptr<Ensemble> ensemble;
    fail_together(context.ranks, [&] {
        ensemble = Ensemble::make(parameters.system, parameters.method, options, context.device);
        place_all(*ensemble, parameters.system, parameters.start_table.particles, options, context.device);
    });
    return ensemble;
}

/// What a state's coordinates mean.
Json arrangement_of(const SimulateCase& parameters) {
    Json counts = Json::array();
    for (const Species& species : parameters.system.species) counts.push_back(species.count);
    return {{"replicas", parameters.replicas},
            {"counts", counts},
            {"size", parameters.system.membrane.size},
            {"periodic", parameters.system.membrane.periodic()}};
}

}  // namespace

void place_all(Ensemble& ensemble, const System& system, const std::vector<Placed>& given,
               const Ensemble::Options& options, Device device) {
    const int batch = device.threads() * (1 + 20000 / system.particles());
    for (int first = 0; first < options.replicas; first += batch) {
        std::vector<std::vector<Pose>> poses(std::min(batch, options.replicas - first));
        std::vector<std::exception_ptr> errors(poses.size());
        parallel_for(device, poses.size(), [&](std::size_t i) {
            try {
                poses[i] =
                    starting_poses(system, given, options.seed, options.first_replica + first + static_cast<int>(i));
            } catch (...) {
                errors[i] = std::current_exception();
            }
        });
        for (int i = 0; i < std::ssize(poses); ++i) {
            if (errors[i]) std::rethrow_exception(errors[i]);
            ensemble.place(first + i, poses[i]);
        }
    }
}

BrownianSimulation::BrownianSimulation(const SimulateCase& parameters, const Context& context)
    : case_(parameters),
      context_(context),
      ensemble_(placed_ensemble(parameters, context, first_replica(), end_replica())),
      record_(parameters.system, ensemble_->layout(), parameters.replicas),
      trajectory_(parameters) {}

void BrownianSimulation::advance(double until) {
    const Method& method = case_.method;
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

void BrownianSimulation::conclude(Outcome& outcome, const History& /*history*/) {
    // A run that stops between two output times reports the state that it stopped in, and keeps no row of it.
    CountHistory record = record_;
    if (record.times().empty() || record.times().back() < time())
        record.add(time(), all_join(context_.ranks, ensemble_->count()));
    conclude_run({case_, *this, record, context_}, outcome);
}

void BrownianSimulation::state(Archive& archive) {
    Json arrangement = arrangement_of(case_);
    archive.value("arrangement", arrangement);
    if (arrangement != arrangement_of(case_)) {
        throw InputError(
            "start_from names a run with other replicas, counts or another membrane: {}, not {}. To add or "
            "remove particles, name its particles.csv as start.file.",
            arrangement.dump(), arrangement_of(case_).dump());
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
