// The paper's case, and more of it. Bonds level off after about 2 ms, and a step costs the same from then on.

#include <ctime>
#include <nlohmann/json.hpp>

#include "vivace/benchmarks/benchmarks.hpp"
#include "vivace/comm/collectives.hpp"
#include "vivace/device/arithmetic.hpp"
#include "vivace/models/receptors/dynamics/place_all.hpp"

namespace vivace::receptors {
namespace {

constexpr double whole_run = 1e5;
constexpr double leveled_off = 2048;

class Workload {
public:
    struct Timing {
        double seconds, cpu_seconds;
        StepCounters tally;
    };

    /// The ranks share the replicas.
    Workload(const System& system, const Method& method, int replicas, std::uint64_t seed, const Context& context)
        : step_(method.step), context_(context) {
        const auto first_of = [&](int rank) { return replicas * rank / context.ranks.size(); };
        const int first = first_of(context.ranks.rank());
        const Ensemble::Options options{first_of(context.ranks.rank() + 1) - first, seed, first};
        ensemble_ = Ensemble::make(system, method, options, context.device);
        place_all(*ensemble_, system, {}, options, context.device);
        ensemble_->advance(0, 0);  // loads the kernel
    }

    Timing run(double duration) {
        const std::int64_t end = clock_ + std::llround(duration / step_);
        const Stopwatch watch;
        const std::clock_t start = std::clock();
        const StepCounters tally = all_sum(context_.ranks, ensemble_->advance(std::exchange(clock_, end), end));
        return {watch.seconds(), static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC, tally};
    }

    /// In all replicas.
    double bonds() {
        const std::vector<std::int64_t> counts = all_join(context_.ranks, ensemble_->count());
        double sum = 0;
        for (std::size_t row = 0; row < counts.size(); row += ensemble_->layout().width())
            sum += static_cast<double>(counts[row + CountLayout::bonds]);
        return sum;
    }

private:
    double step_;
    const Context& context_;
    std::unique_ptr<Ensemble> ensemble_;
    std::int64_t clock_ = 0;
};

/// The paper's density on a square with this many times its area.
System tnf_scaled(double factor) {
    System system = tnf_2012();
    for (Species& species : system.species) species.count = static_cast<int>(std::lround(species.count * factor));
    for (double& side : system.membrane.size) side *= std::sqrt(factor);
    return system;
}

/// The paper's molecules under the patchy law, 17 times as dense.
System crowded_patches() {
    System system = tnf_2012();
    system.membrane.size = {2400, 2400};
    system.gated.reset();
    for (Rule& rule : system.rules) rule = {rule.name, rule.kinds, 10, 2, 20 * degree};
    return system;
}

Method plain_method(const System& system, Precision precision) {
    Method method = automatic_method(system, 0, Integrator::leimkuhler_matthews, Scheme::plain);
    method.precision = precision;
    return method;
}

/// Bonds are nearly independent rare events, so their count's variance is at most about its mean.
Json against_reference(const System& system, int replicas, double duration, const Context& context) {
    const auto bonds_by = [&](const Method& method, std::uint64_t seed) {
        Workload workload(system, method, replicas, seed, context);
        workload.run(duration);
        return workload.bonds();
    };
    const double fast = bonds_by(automatic_method(system), 2);
    const double reference = bonds_by(plain_method(system, Precision::full), 3);
    return {
        {"compared", fmt::format("bonds among {} particles after {:g} us", replicas * system.particles(), duration)},
        {"error_against_reference", fast / reference - 1},
        {"in_standard_errors", (fast - reference) / std::sqrt(fast + reference)}};
}

/// The floor is the arithmetic of the fine steps, were they all of isolated pairs. Lists and leaps count as overhead.
Json cost_of(const System& system, const Workload::Timing& timing, double seconds, const Context& context) {
    const double operations = system.gated ? 45 : 80;  // for each of an isolated pair's particles
    const double rate = static_cast<double>(timing.tally.fine_steps) / seconds;
    return {{"fine_steps_per_second", rate},
            {"share_of_arithmetic", operations * rate / context.ranks.size() / measure_arithmetic(context.device)},
            {"misses", timing.tally.misses},
            {"clamps", timing.tally.clamps},
            {"peak_bytes", context.device.peak_bytes()}};
}

Json benchmark_cpu(const Context& given) {
    const Context context{Device::cpu(), serial(), given.log};
    const System system = tnf_2012();
    constexpr double timed = 6144;
    Workload multirate(system, automatic_method(system), 1, 1, context);
    multirate.run(leveled_off);
    const Workload::Timing timing = multirate.run(timed);
    const Workload::Timing plain = Workload(system, plain_method(system, Precision::single), 1, 1, context).run(512);
    Json facts{{"threads", 1},
               {"timed", "from 2.048 to 8.192 ms"},
               {"cpu_seconds_for_100_ms", timing.cpu_seconds * whole_run / timed},
               {"bonds", multirate.bonds()},
               {"plain_particle_steps_per_second", static_cast<double>(plain.tally.fine_steps) / plain.cpu_seconds}};
    facts.update(cost_of(system, timing, timing.cpu_seconds, context));
    facts.update(against_reference(system, 8, 16.384, context));
    return facts;
}

Json benchmark_replicas(const Context& context) {
    const System system = tnf_2012();
    const int replicas = context.device.is_gpu() ? 1000 : context.device.threads() * context.ranks.size();
    constexpr double timed = 1024;
    Workload workload(system, automatic_method(system), replicas, 1, context);
    workload.run(leveled_off);
    const Workload::Timing timing = workload.run(timed);
    Json facts{{"replicas", replicas},
               {"timed", "from 2.048 to 3.072 ms"},
               {"seconds_for_100_ms", timing.seconds * whole_run / timed},
               {"bonds", workload.bonds() / replicas}};
    facts.update(cost_of(system, timing, timing.seconds, context));
    facts.update(against_reference(system, replicas, 32.768, context));
    return facts;
}

Json benchmark_cell(const Context& context) {
    const System system = tnf_scaled(1e6 / tnf_2012().particles());
    const double timed = context.device.is_gpu() ? 1000 : 100;
    Workload workload(system, automatic_method(system), 1, 1, context);
    const Workload::Timing timing = workload.run(timed);
    Json facts{{"particles", system.particles()},
               {"simulated_us", timed},
               {"seconds", timing.seconds},
               {"bonds", workload.bonds()}};
    facts.update(cost_of(system, timing, timing.seconds, context));
    facts.update(against_reference(system, 1, context.device.is_gpu() ? 65.536 : 2.048, context));
    return facts;
}

Json benchmark_dense(const Context& context) {
    const System system = crowded_patches();
    const int replicas = context.device.is_gpu() ? 128 : context.device.threads() * context.ranks.size();
    constexpr double timed = 256;
    Workload workload(system, automatic_method(system), replicas, 1, context);
    workload.run(timed);
    const Workload::Timing timing = workload.run(timed);
    Workload plain(system, plain_method(system, Precision::single), replicas, 1, context);
    plain.run(timed);
    const double steps = timed / automatic_method(system).step * system.particles() * replicas;
    Json facts{{"replicas", replicas},
               {"timed", "from 0.256 to 0.512 ms"},
               {"seconds_for_1_ms", timing.seconds * 1000 / timed},
               {"cpu_seconds_for_1_ms", timing.cpu_seconds * 1000 / timed},
               {"bonds", workload.bonds() / replicas},
               {"gain_over_plain", plain.run(timed).seconds / timing.seconds},
               {"share_in_fine_steps", static_cast<double>(timing.tally.fine_steps) / steps}};
    facts.update(cost_of(system, timing, timing.seconds, context));
    facts.update(against_reference(system, replicas, 16, context));
    return facts;
}

}  // namespace
}  // namespace vivace::receptors

vivace::Benchmarks vivace::receptors_benchmarks() {
    using namespace receptors;
    return {{"receptors-cpu", "The TNF case of Braun et al. (2012) on one core: 8 ms of its 100.", benchmark_cpu},
            {"receptors-gpu", "1,000 replicas of that: 3 ms of their 100.", benchmark_replicas},
            {"receptors-cell", "One replica of a million particles at that density, for 1 ms.", benchmark_cell},
            {"receptors-dense", "Patchy particles at 1,000 per um^2, in 128 replicas (on a CPU, one a thread).",
             benchmark_dense}};
}
