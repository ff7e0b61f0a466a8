#include "vivace/models/receptors/simulate/inputs.hpp"

#include <algorithm>

namespace vivace::receptors {
namespace {

/// Without the particles of a start table, and with that table.
SimulateInputs read_system(SimulateParameters& parameters, std::uint64_t seed, const Context& context,
                           Problems& problems) {
    SystemKeys& keys = parameters.system_keys;
    if (!parameters.start_keys)
        return {.system = keys.build(false, problems, context.log),
                .method = {},
                .start_table = std::make_shared<StartTable>()};

    const PointTable table(static_cast<const MeasuredKeys&>(*parameters.start_keys), false, context);
    if (table.points().window)
        table.warn_if_unfilled(context, "they will thin out. Choose a start.window inside the cell.");
    if (!keys.membrane.size) keys.membrane.size = table.points().window;
    const System system = keys.build(true, problems, context.log);
    if (system.membrane.area() == 0)
        problems.add("start.file", "has its points on one line. Give membrane.size or start.window.");
    problems.raise();
    const auto start = start_table_of(*parameters.start_keys, table, system, seed, context, problems);
    if (start->dropped > 0)
        context.log.warn("{} of the start table's points overlapped others, and were dropped.", start->dropped);
    return {.system = system, .method = {}, .start_table = start};
}

void check_room(const SimulateParameters& parameters, const SimulateInputs& inputs, Problems& problems) {
    const System& system = inputs.system;
    double particles = 0;
    for (const Species& species : system.species) particles += species.count;
    const bool some_at_random = particles > static_cast<double>(inputs.start_table->particles.size());
    const double narrowest = std::ranges::min(system.membrane.size);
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
    } else if (particles * parameters.replicas > 2.5e8) {
        problems.add("replicas", "would hold {:.3g} particles in all, and 2.5e8 is the most. Split the run by seeds.",
                     particles * parameters.replicas);
    }
    problems.raise();
}

Method choose_method(SimulateParameters& parameters, const System& system, Accuracy accuracy, Problems& problems,
                     Log& log) {
    SimulateParameters::TimeKeys& time = parameters.time;
    SimulateParameters::NumericsKeys& numerics = parameters.numerics;
    const bool reference = accuracy == Accuracy::reference;
    const Scheme scheme = numerics.scheme.value_or(reference ? Scheme::plain : Scheme::multirate);
    Method method = automatic_method(system, time.step.value_or(0), numerics.integrator, scheme);
    if (numerics.precision == Precision::single && method.precision == Precision::full)
        log.warn("In single precision, this membrane's coordinates resolve a step less than a hundredfold.");
    method.precision = numerics.precision.value_or(reference ? Precision::full : method.precision);
    method.safety = numerics.safety.value_or(method.safety);
    method.span = numerics.span.value_or(method.span);
    method.levels = numerics.levels.value_or(automatic_levels(system, method));
    time.step = method.step;
    numerics = {.integrator = method.integrator,
                .scheme = method.scheme,
                .precision = method.precision,
                .safety = method.safety,
                .span = method.span,
                .levels = method.levels};

    const double advised = automatic_step(system, method.integrator);
    if (method.step > longest_step(system)) {
        problems.add("time.step",
                     "is too long: particles would jump through each other. Leave it out, for {:g} us; or, if a "
                     "change needs that step, start with it.",
                     advised);
    } else if (method.step > 2.5 * advised) {
        log.warn("time.step is {:.2g} times the automatic step of {:g} us, so bonds may come out too weak.",
                 method.step / advised, advised);
    }
    if (time.end / method.step > 1e15)
        problems.add("time.end", "is {:.3g} steps, which is too many.", time.end / method.step);
    if (scheme == Scheme::plain && method.levels > 1) problems.add("numerics.levels", "must be 1 in the plain scheme.");
    return method;
}

}  // namespace

SimulateInputs prepare_inputs(SimulateParameters& parameters, Accuracy accuracy, std::uint64_t seed,
                              const Context& context, Problems& problems) {
    SimulateInputs inputs = read_system(parameters, seed, context, problems);
    System& system = inputs.system;
    for (const Placed& particle : inputs.start_table->particles) ++system.species[particle.species].count;
    parameters.system_keys.scale_torques(system);
    check_room(parameters, inputs, problems);
    inputs.method = choose_method(parameters, system, accuracy, problems, context.log);

    parameters.spatial.fill_defaults(species_names(system), system.membrane, std::max(100.0, 4 * system.cutoff()),
                                     problems);
    parameters.cluster_sizes = parameters.cluster_sizes.value_or(16);
    const double end = parameters.time.end;
    SimulateParameters::OutputKeys& output = parameters.output;
    output.settle(end, inputs.method.step);
    output.average_from = output.average_from.value_or(end / 2);
    output.frames_every = output.frames_every.value_or(end / 60);
    return inputs;
}

}  // namespace vivace::receptors
