#include "vivace/core/error.hpp"
#include "vivace/models/agents/setup/behavior_units.hpp"
#include "vivace/models/agents/setup/compilation.hpp"

namespace vivace::agents {
namespace {

CellType constants_of(const TypeKeys& keys) {
    const double total = keys.volume.size();
    const double nucleus = keys.volume.nucleus.value_or(total * 540 / 2494);
    const double solid = 1 - keys.volume.fluid_fraction;
    const CycleModel& cycle = keys.cycle_model();
    unsigned fixed = keys.cycle.fixed ? 0 : cycle.fixed;
    for (const int phase : keys.cycle.fixed.value_or(std::vector<int>())) fixed |= 1U << phase;
    fixed |= (keys.death.apoptosis_fixed ? 1U << apoptotic : 0) |
             (keys.death.lysed_fixed ? 1U << swelling | 1U << lysed : 0);
    return {.pushes = keys.force.law != Law::none,
            .density = keys.force.density,
            .mass = keys.force.mass.value_or(0),
            .adherence = keys.force.adherence,
            .volume_law = keys.volume.law,
            .fluid = keys.volume.fluid_fraction * total,
            .nuclear = solid * nucleus,
            .cytoplasm = solid * (total - nucleus),
            .fluid_fraction = keys.volume.fluid_fraction,
            .rates = {keys.volume.rates, keys.death.apoptotic, keys.death.swelling, keys.death.lysed},
            .rupture = keys.death.rupture,
            .apoptosis_duration = keys.death.apoptosis_duration,
            .lysed_duration = keys.death.lysed_duration,
            .division_diameter = keys.division.diameter,
            .division_probability = keys.division.probability,
            .fallback = -1,
            .phases = cycle.phases,
            .fixed_phases = fixed,
            .doubling_phases = cycle.doubling,
            .dividing_phases = cycle.dividing,
            .may_eat = false,
            .may_eat_or_attack = false,
            .motile = false,
            .normalizes_gradients = keys.motility.normalize_gradients,
            .fixed_chemotaxis = keys.motility.fixed_chemotaxis,
            .step_length = keys.motility.step_length,
            .step_cube = keys.motility.step_cube,
            .sensing_radius = keys.sensing_radius.value_or(0),
            .first_response = 0,
            .end_response = 0};
}

void add_rule(Compilation& compilation, int type, RuleKeys& given) {
    const CompiledModel& model = compilation.model;
    const Signal signal = model.vocabulary.signal(given.signal);
    const auto level = [&](std::optional<Quantity>& at) {
        return at ? signal_value(model, signal, given.signal, *at) : 0;
    };
    const Rule rule{.signal = signal,
                    .shape = given.shape,
                    .increases = given.increases.has_value(),
                    .applies_to_dead = given.dead,
                    .half_max = level(given.half_max),
                    .power = given.power.value_or(0),
                    .from = level(given.from),
                    .until = level(given.until)};
    if (rule.shape == RuleShape::ramp && rule.until <= rule.from) throw InputError("until must be above from.");
    for (const int which : model.vocabulary.behaviors(given.increases ? *given.increases : *given.decreases)) {
        const double saturation = behavior_value(model, which, given.to);
        compilation.rules.push_back(
            {.type = type, .behavior = which, .rule = rule, .saturation = saturation, .base = {}});
    }
}

void add_base_values(Compilation& compilation, int type, const std::string& path, TypeKeys& keys) {
    CompiledModel& model = compilation.model;
    const Vocabulary& vocabulary = model.vocabulary;
    for (int which = 0; which < vocabulary.number().behaviors(); ++which)
        model.base.push_back(vocabulary.default_of(which));
    const std::span base = std::span(model.base).last(vocabulary.number().behaviors());
    std::ranges::copy(keys.cycle_model().exit_rates, &base[behavior::phase_exit]);
    if (keys.volume.law != VolumeLaw::compartments) base[behavior::apoptosis] = 0;
    const auto assign = [&](const std::string& key, const std::string& name, Quantity& value) {
        compilation.looking_up(path + key, [&] {
            for (const int which : vocabulary.behaviors(name)) {
                base[which] = behavior_value(model, which, value);
                compilation.named.emplace(type, which);
            }
        });
    };
    for (const auto& [name, value] : keys.custom) {
        Quantity bare{value, own_unit};
        assign(".custom." + name, "custom:" + name, bare);
    }
    for (auto& [name, value] : keys.set) assign(".set." + name, name, value);
}

}  // namespace

void compile_types(Compilation& compilation) {
    CompiledModel& model = compilation.model;
    const Vocabulary& vocabulary = model.vocabulary;
    for (int type = 0; type < vocabulary.number().types; ++type) {
        TypeKeys& keys = compilation.parameters.types[type].second;
        const std::string path = "type." + vocabulary.types()[type];
        CellType& constants = model.types.emplace_back(constants_of(keys));
        if (keys.division.fallback)
            compilation.looking_up(path + ".division.fallback",
                                   [&] { constants.fallback = vocabulary.type(*keys.division.fallback); });
        add_base_values(compilation, type, path, keys);
        for (const std::string& name : keys.conserved) {
            compilation.looking_up(path + ".conserved", [&] {
                compilation.give_column(vocabulary.behaviors("custom:" + name)[0]).conserved();
            });
        }
        for (std::size_t i = 0; i < keys.rules.size(); ++i)
            compilation.looking_up(fmt::format("{}.rules[{}]", path, i),
                                   [&] { add_rule(compilation, type, keys.rules[i]); });
    }
}

}  // namespace vivace::agents
