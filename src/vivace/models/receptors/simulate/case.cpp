#include "vivace/models/receptors/simulate/case.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "vivace/core/text.hpp"
#include "vivace/engine/state/checkpoint.hpp"
#include "vivace/models/receptors/simulate/simulation.hpp"

namespace vivace::receptors {

void SimulateCase::TimeKeys::declare(Keys& keys) {
    keys.add("end", end, "When the run ends.").unit("us").above(0).required();
    keys.add("step", step, "By default from the stiffest bond.").unit("us").above(0);
}

void SimulateCase::NumericsKeys::declare(Keys& keys) {
    keys.add("integrator", integrator, "The paper used Euler-Maruyama, which needs a far shorter step.")
        .choices({"leimkuhler-matthews", "euler-maruyama"});
    keys.add("scheme", scheme, "Whether lone particles leap. By default they do, except at reference accuracy.")
        .choices({"multirate", "plain"});
    keys.add("precision", precision,
             "Single has 32-bit coordinates and noise from a few random bits; double has 64 bits and Gaussians. By "
             "default double at reference accuracy, or where 32 bits are too coarse.")
        .choices({"single", "double"});
    keys.add("safety", safety, "Standard deviations between the cut-off and a pair that is left out: 5, or 8 if plain.")
        .at_least(1)
        .at_most(100);
    keys.add("span", span, "Steps between two lists of the lowest level.").at_least(1).at_most(65536);
    keys.add("levels", levels, "Of nested lists; each lasts four times as long as the one below.")
        .at_least(1)
        .at_most(most_levels);
}

void SimulateCase::MicroscopeKeys::declare(Keys& keys) {
    keys.add("labeled", labeled, "The share of particles that it finds.").above(0).at_most(1);
    keys.add("precision", precision, "The standard deviation of its error on each axis.").unit("nm").at_least(0);
}

void SimulateCase::OutputKeys::declare(Keys& keys) {
    keys.add("average_from", average_from, "results.mean takes the rows from this time on. By default the second half.")
        .unit("us")
        .at_least(0);
    keys.add("trajectory", trajectory, "The formats of the first replica's trajectory; [] writes none.")
        .choices({"gsd", "xyz"})
        .or_single();
    keys.add("frames_every", frames_every, "Its frames are rows at least this far apart. By default about 50.")
        .unit("us")
        .above(0);
    TimedOutput::declare(keys);
}

void SimulateCase::declare(Keys& keys) {
    keys.add("replicas", replicas, "Independent runs, which give the error bars.").at_least(1);
    keys.add("cluster_sizes", cluster_sizes,
             "Sizes up to this are counted one by one, and larger ones together. By default 16.")
        .at_least(1)
        .at_most(10000);
    declare_start_from(keys);
    system_keys.declare(keys);
    keys.add("start", start_keys, "Particles from a table. Counts and densities then add others at random.");
    keys.add("time", time, "How long, and in what steps.");
    keys.add("numerics", numerics, "Each key overrides what the accuracy would choose.");
    keys.add("spatial", spatial, "Ripley's K and the pair correlation, at the end.");
    keys.add("microscope", microscope, "For those as a localization microscope would see them.");
    keys.add("output", output, "What is written, and when.");
}

void SimulateCase::check(Problems& problems) {
    system_keys.check(problems);
    if (output.average_from > time.end) problems.add("output.average_from", "is after time.end.");
    if (system_keys.membrane.size && std::ranges::max(*system_keys.membrane.size) > 1e9)
        problems.add("membrane.size", "is more than a meter. A bare number is in nm.");
}

bool SimulateCase::gains_from_gpu() const {
    // A step's latency is several times a CPU core's, so a few small replicas cannot repay it.
    const std::array<double, 2> size = system_keys.membrane.size.value_or(std::array<double, 2>{});
    double particles = system_keys.preset || start_keys ? tnf_2012().particles() : 0;
    if (system_keys.counts) particles += system_keys.counts->of[2].value_or(0);
    for (const auto& species : system_keys.species)
        particles += species.count.value_or(0) + species.density.value_or(0) * size[0] * size[1] * 1e-6;
    return replicas > 32 || replicas * particles > 1e5;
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
    if (names != species_names(system))
        problems.add("start_from", "names a run of the species {}. List just these, in that order.",
                     listed(names, "and"));
}

void SimulateCase::build_system(Problems& problems, Log& log) {
    MeasuredPoints measured;
    if (start_keys) measured = start_keys->read(log);
    if (measured.window) measured.warn_if_unfilled(log, "they will thin out. Choose a start.window inside the cell.");
    if (!system_keys.membrane.size) system_keys.membrane.size = measured.window;
    system = system_keys.build(start_keys.has_value(), problems, log);
    const double narrowest = std::ranges::min(system.membrane.size);
    if (narrowest == 0) problems.add("start.file", "has its points on one line. Give membrane.size or start.window.");
    problems.raise();
    if (start_keys) start_table = start_keys->assign(measured, system, seed, problems);
    if (start_table.dropped > 0) {
        log.warn("{} of the start table's points overlapped others, and were dropped.", start_table.dropped);
    }
    double particles = 0;
    for (const Species& species : system.species) particles += species.count;
    const bool some_at_random = particles > 0;
    for (const Placed& particle : start_table.particles) ++system.species[particle.species].count, ++particles;
    system_keys.scale_torques(system);

    if (narrowest <= 2 * system.cutoff()) {
        problems.add("membrane.size",
                     "is too small: each side must be above {:g} nm, which is twice the range of the forces.",
                     2 * system.cutoff());
    } else if (particles == 0) {
        problems.add("", "has no particles.");
    } else if (some_at_random && coverage(system) > fullest_coverage) {
        problems.add("membrane.size",
                     "is too full: the particles would cover {:.0f}% of it, and at most {:.0f}% can be "
                     "placed at random. Enlarge it, or use fewer particles.",
                     100 * coverage(system), 100 * fullest_coverage);
    } else if (particles * replicas > 2.5e8) {
        problems.add("replicas", "would hold {:.3g} particles in all, and 2.5e8 is the most. Split the run by seeds.",
                     particles * replicas);
    }
    problems.raise();
}

void SimulateCase::choose_method(Problems& problems, Log& log) {
    const bool reference = accuracy == Accuracy::reference;
    const Scheme scheme = numerics.scheme.value_or(reference ? Scheme::plain : Scheme::multirate);
    method = automatic_method(system, time.step.value_or(0), numerics.integrator, scheme);
    if (numerics.precision == Precision::single && method.precision == Precision::full)
        log.warn("In single precision, this membrane's coordinates resolve a step less than a hundredfold.");
    method.precision = numerics.precision.value_or(reference ? Precision::full : method.precision);
    method.safety = numerics.safety.value_or(method.safety);
    method.span = numerics.span.value_or(method.span);
    method.levels = numerics.levels.value_or(automatic_levels(system, method));
    time.step = method.step;
    numerics = {method.integrator, method.scheme, method.precision, method.safety, method.span, method.levels};

    const double advised = automatic_step(system, method.integrator);
    if (method.step > longest_step(system)) {
        problems.add("time.step", "is too long: particles would jump through each other. Leave it out, for {:g} us.",
                     advised);
    } else if (method.step > 2.5 * advised) {
        log.warn("time.step is {:.2g} times the automatic step of {:g} us, so bonds may come out too weak.",
                 method.step / advised, advised);
    }
    if (time.end / method.step > 1e15)
        problems.add("time.end", "is {:.3g} steps, which is too many.", time.end / method.step);
    if (scheme == Scheme::plain && method.levels > 1) problems.add("numerics.levels", "must be 1 in the plain scheme.");
}

Plan SimulateCase::prepare(const Context& context, Problems& problems) {
    build_system(problems, context.log);
    if (start_from) check_stored_species(problems);
    choose_method(problems, context.log);
    spatial.fill_defaults(species_names(system), system.membrane, std::max(100.0, 4 * system.cutoff()), problems);
    cluster_sizes = cluster_sizes.value_or(16);
    output.settle(time.end, method.step);
    output.average_from = output.average_from.value_or(time.end / 2);
    output.frames_every = output.frames_every.value_or(time.end / 60);
    const int ranks = context.sharers();
    if (replicas < ranks)
        context.log.warn("Ranks share out replicas, so {} of the {} have no work.", ranks - replicas, ranks);

    Plan plan;
    plan.sizes = {{"particles", fmt::format("{} in each of {} replicas", system.particles(), replicas)},
                  {"steps", fmt::format("{:.4g} of {:g} us", time.end / method.step, method.step)}};
    if (start_keys) {
        plan.sizes.emplace_back(
            "start table",
            fmt::format("{} rows, {} in the window, {} after merging; {} pushed, {} dropped", start_table.rows,
                        start_table.in_window, start_table.after_merging, start_table.pushed, start_table.dropped));
    }
    const int own = first_replica(1, ranks);
    const double rows = time.end / std::max(*output.every, method.step) + 2;
    const CountLayout layout{static_cast<int>(system.rules.size()), static_cast<int>(system.motifs.size()),
                             *cluster_sizes};
    plan.memory = {(80.0 * own + 200.0 * std::min(own, context.device.threads())) * system.particles() +
                       layout.width() * rows * (32.0 * replicas + 200),
                   Ensemble::bytes_needed(system, method, own)};
    plan.files = {"ensemble.csv", "replicas.csv", "clusters.csv", "particles.csv", "spatial.csv"};
    for (const std::string& format : output.trajectory) plan.files.push_back("trajectory." + format);
    return plan;
}

std::unique_ptr<Job> SimulateCase::start(const Context& context) {
    return time_loop(std::make_unique<BrownianSimulation>(*this, context), time.end, output, context.ranks);
}

}  // namespace vivace::receptors
