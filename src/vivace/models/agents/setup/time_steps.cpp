#include "vivace/models/agents/setup/time_steps.hpp"

#include "vivace/models/agents/setup/behavior_ranges.hpp"

namespace vivace::agents {
namespace {

bool has_compartments(const CompiledModel& model) {
    return std::ranges::count(model.types, VolumeLaw::compartments, &CellType::volume_law) > 0;
}

/// Such a case means k dt as the chance of an event, as PhysiCell's and BioDynaMo's do.
bool states_phenotype_step(const TimeKeys& time, const CompiledModel& model) {
    return time.phenotype_step || (time.step_is_stated && !has_compartments(model));
}

}  // namespace

FastestRates fastest_rates(const CompiledModel& model, const BehaviorRanges& ranges) {
    using namespace behavior;
    FastestRates fastest;
    fastest.events = std::max({ranges.of(apoptosis).high, ranges.of(necrosis).high, ranges.of(repair_rate).high,
                               ranges.toward_any_type(transform).high});
    fastest.renewal = ranges.of(repair_rate).high;
    for (int index = 0; index < std::ssize(model.types); ++index) {
        const CellType& type = model.types[index];
        const auto fastest_exit = [&](int phase) { return ranges.highest(index, phase_exit + phase); };
        fastest.renewal = std::max(fastest.renewal, multiplication_rate(type, fastest_exit));
        double& cycle = type.phases == 1 ? fastest.events : fastest.phases;
        for (int phase = 0; phase < type.phases; ++phase) cycle = std::max(cycle, fastest_exit(phase));
        for (const double duration : {type.apoptosis_duration, type.lysed_duration}) {
            if (duration > 0) fastest.phases = std::max(fastest.phases, 1 / duration);
        }
        for (const auto& [fluid, nuclear, cytoplasm] : type.rates)
            fastest.volumes = std::max({fastest.volumes, fluid, nuclear, cytoplasm});
        if (type.pushes && model.law == Law::quadratic)
            fastest.stiffness =
                std::max(fastest.stiffness, ranges.highest(index, repulsion) / radius_of(type.volume()));
    }
    return fastest;
}

/// What happens within a step acts on other things up to a step late, which errs by about k dt / 2; the default steps
/// keep that to 1%. The mean time in a phase is right at any step, so one of several phases only has to last some
/// steps; and so does a volume's forward Euler.
TimeKeys with_derived_steps(TimeKeys time, const CompiledModel& model) {
    const FastestRates& fastest = model.fastest;
    const auto jumps = [](const CellType& type) { return type.step_length > 0 || type.step_cube > 0; };
    if (!time.step_is_stated && !time.diffusion_step && std::ranges::none_of(model.types, jumps)) {
        const double for_forces = has_compartments(model) ? fastest.stiffness / 0.3 : 0;  // by Adams-Bashforth
        const bool means_at_once = fastest.renewal * time.step >= 1;
        const double for_renewal = states_phenotype_step(time, model) || means_at_once ? 0 : fastest.renewal / 0.02;
        time.step /= std::clamp(std::ceil(std::max(for_forces, for_renewal) * time.step), 1.0, 100.0);
    }
    if (!time.diffusion_step) time.diffusion_step = time.step / std::min(std::ceil(time.step / 0.01 * (1 - 1e-9)), 1e8);
    if (!time.phenotype_step && has_compartments(model)) {
        const double longest =
            1 / std::max({fastest.events / 0.02, fastest.phases / 0.11, fastest.volumes / 0.3, 1e-9});
        const auto usual = static_cast<int>(std::clamp(std::round(6 / time.step), 1.0, 1e8));
        time.phenotype_step = time.step * largest_divisor(usual, longest / time.step);
    }
    time.phenotype_step = time.phenotype_step.value_or(time.step);
    return time;
}

void compile_steps(Compilation& compilation) {
    CompiledModel& model = compilation.model;
    TimeKeys& time = compilation.parameters.time;
    std::optional<Chances>& chances = compilation.parameters.numerics.chances;
    chances = chances.value_or(states_phenotype_step(time, model) ? Chances::linear : Chances::exponential);
    model.stated_time = time;
    time = with_derived_steps(time, model);
    if (chances == Chances::exponential && model.fastest.renewal * time.step > 0.1) {
        compilation.context.log.warn(
            "cells can multiply or repair at {:.3g}/min, for which a time.step of {:.3g} min is too long.",
            model.fastest.renewal, time.step);
    }
    model.dt = time.step;
    model.diffusion_steps = multiple_of(time.step, *time.diffusion_step);
    model.phenotype_every = multiple_of(*time.phenotype_step, time.step);
}

}  // namespace vivace::agents
