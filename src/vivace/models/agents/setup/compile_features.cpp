// What a case's cells can do. That decides which kernels run, and which columns are kept.

#include "vivace/models/agents/setup/behavior_ranges.hpp"
#include "vivace/models/agents/setup/time_steps.hpp"

namespace vivace::agents {
namespace {

/// What a type's rules and its plug-in read. Reading the neighbors is like counting them.
std::vector<Signal> signals_of(const Compilation& compilation, int type) {
    std::vector<Signal> signals;
    for (const StatedRule& stated : compilation.rules) {
        if (stated.type == type) signals.push_back(stated.rule.signal);
    }
    for (const CompiledPlugin& plugin : compilation.model.plugins) {
        if (plugin.type != type) continue;
        signals.insert(signals.end(), plugin.signals.begin(), plugin.signals.end());
        if (plugin.reads_neighbors()) signals.push_back({Signal::live_contact, 0});
    }
    return signals;
}

void choose_motility(Compilation& compilation) {
    CompiledModel& model = compilation.model;
    const Numbering& number = model.vocabulary.number();
    for (int type = 0; type < number.types; ++type) {
        bool is_named = compilation.named.contains({type, behavior::speed});
        for (int i = 0; i < number.substances; ++i)
            is_named = is_named || compilation.named.contains({type, number.of(behavior::chemotaxis, i)});
        model.names_migration.push_back(is_named);
        std::optional<bool>& enabled = compilation.parameters.types[type].second.motility.enabled;
        enabled = enabled.value_or(is_named);
        model.types[type].motile = *enabled;
        model.has_motility = model.has_motility || *enabled;
    }
}

double largest_radius(const CompiledModel& model) {
    double volume = 0;
    for (const CellType& type : model.types) volume = std::max(volume, type.volume());
    for (const Group& group : model.groups) volume = std::max({volume, group.sites.volume, group.list->largest_volume});
    return radius_of(volume);
}

void choose_law(Compilation& compilation, const BehaviorRanges& ranges) {
    CompiledModel& model = compilation.model;

    const TypeKeys::Force* first = nullptr;
    model.uniform_traits = true;
    for (const auto& [name, keys] : compilation.parameters.types) {
        const TypeKeys::Force& force = keys.force;
        if (force.law == Law::none) model.uniform_traits = false;
        if (force.law == Law::none) continue;
        if (first == nullptr) first = &force;
        if (force.law != first->law || force.cutoff != first->cutoff || force.stiffness != first->stiffness)
            compilation.problems.add(
                "type." + name + ".force",
                "has another law, cutoff or stiffness than a type before it. Types share these, or have \"none\".");
    }
    if (first == nullptr) return;
    model.law = first->law;
    model.cuts_off = first->cutoff == TypeKeys::Force::Cutoff::largest_diameter;
    const Extent affinity = ranges.toward_any_type(behavior::affinity);
    const double repulsion = ranges.of(behavior::repulsion).high;
    const double adhesion = ranges.of(behavior::adhesion).high;
    const double distance = ranges.of(behavior::adhesion_distance).high;
    model.affinities = model.law == Law::quadratic && (affinity.low != 1 || affinity.high != 1);
    model.uniform_traits = model.uniform_traits && model.law == Law::quadratic && !model.affinities && distance > 0;
    // A state from another run may hold other values in a column.
    for (const int which : {behavior::repulsion, behavior::adhesion, behavior::adhesion_distance})
        model.uniform_traits =
            model.uniform_traits && ranges.of(which).low == ranges.of(which).high && model.column[which] < 0;

    // 32 bits hold the sum of 128 of the strongest terms.
    const double strongest = model.law == Law::quadratic ? std::max(repulsion, adhesion * affinity.high)
                             : model.law == Law::cortex  ? 16 * (largest_radius(model) + cortex_thickness)
                                                         : 2 * largest_radius(model) * *first->stiffness;
    if (strongest > 1e12) compilation.problems.add("type", "has forces of more than 1e12 um/min.");
    model.forces = {.units = std::ldexp(1.0F, 23 - std::ilogb(std::clamp(strongest, 8.0, 1e12))),
                    .repulsion = static_cast<float>(repulsion),
                    .adhesion = static_cast<float>(adhesion),
                    .per_adhesion_distance = static_cast<float>(1 / distance),
                    .stiffness = static_cast<float>(first->stiffness.value_or(0)),
                    .cutoff = std::numeric_limits<float>::infinity()};
}

void find_abilities(Compilation& compilation, const BehaviorRanges& ranges) {
    CompiledModel& model = compilation.model;
    const Numbering& number = model.vocabulary.number();

    const auto can_be = [&](int which) { return ranges.of(which).high > 0; };
    model.transforms = ranges.toward_any_type(behavior::transform).high > 0;
    std::vector<int> meals{behavior::eat_apoptotic, behavior::eat_necrotic};
    for (int type = 0; type < number.types; ++type) meals.push_back(number.of(behavior::eat, type));
    for (int type = 0; type < number.types; ++type) {
        const auto can_do = [&](int which) { return ranges.highest(type, which) > 0; };
        CellType& own = model.types[type];
        own.may_eat_or_attack = own.may_eat = std::ranges::any_of(meals, can_do);
        for (int other = 0; other < number.types; ++other)
            own.may_eat_or_attack = own.may_eat_or_attack || can_do(number.of(behavior::attack, other));
        model.contact_events = model.contact_events || own.may_eat_or_attack;
    }
    model.has_damage = model.contact_events || can_be(behavior::damage_rate);
    for (int type = 0; type < number.types; ++type) {
        for (const Signal& signal : signals_of(compilation, type)) {
            model.senses_contact = model.senses_contact || signal.counts_contacts();
            model.has_damage = model.has_damage || (signal.kind >= Signal::damage && signal.kind <= Signal::attacking);
        }
    }
    const auto is_special = [](const CellType& type) {
        return !type.pushes || type.step_length > 0 || type.step_cube > 0;
    };
    model.passive = model.law != Law::cortex && !compilation.parameters.domain.soft_wall && !model.has_motility &&
                    !model.contact_events && ranges.of(behavior::movable).low >= 0.5 &&
                    std::ranges::none_of(model.types, is_special);
}

/// How far the neighbor lists must reach.
void choose_range_rule(Compilation& compilation, const BehaviorRanges& ranges) {
    CompiledModel& model = compilation.model;
    const Numbering& number = model.vocabulary.number();
    double sensing = 0;
    bool by_adhesion = false;
    const bool contacts = model.senses_contact || model.contact_events;
    for (int index = 0; index < number.types; ++index) {
        const CellType& type = model.types[index];
        const bool uses =
            type.may_eat_or_attack || std::ranges::any_of(signals_of(compilation, index), &Signal::counts_contacts);
        sensing = std::max(sensing, contacts ? type.sensing_radius : 0);
        by_adhesion = by_adhesion || (uses && type.sensing_radius == 0);
    }
    model.range = {.law = model.law, .contacts = by_adhesion, .least = static_cast<float>(sensing / 2)};
    const double reach =
        2 * model.range.of(static_cast<float>(largest_radius(model)), ranges.of(behavior::adhesion_distance).high);
    for (int axis = 0; model.space.is_periodic() && axis < model.space.dimensions; ++axis) {
        if (model.space.side(axis) > 2 * reach) continue;
        return compilation.problems.add(
            "domain", "is periodic, so each side must be longer than twice the cells' reach of {:.4g} um.", reach);
    }
}

/// PhysiCell's is 1e-16, which suits levels near 1. Ours shrinks with levels that a case states in a small unit.
void find_gradient_floor(Compilation& compilation, const BehaviorRanges& ranges) {
    CompiledModel& model = compilation.model;
    const Numbering& number = model.vocabulary.number();

    double scale = 1;
    for (int i = 0; i < number.substances && !compilation.parameters.conventions; ++i) {
        const SubstanceKeys& keys = compilation.parameters.substances[i].second;
        double level =
            std::max(keys.initial, ranges.of(number.of(behavior::net_export, i)).high / model.space.voxel_volume());
        for (int face = 0; face < 6; ++face) level = std::max(level, keys.dirichlet.on(face).value_or(0));
        for (int type = 0; type < number.types; ++type) {
            if (ranges.highest(type, number.of(behavior::secretion, i)) > 0)
                level = std::max(level, ranges.highest(type, number.of(behavior::secretion_target, i)));
        }
        if (level > 0) scale = std::min(scale, level);
    }
    model.gradient_floor = 1e-16 * scale;
}

}  // namespace

void compile_features(Compilation& compilation) {
    const BehaviorRanges ranges(compilation);
    choose_motility(compilation);
    choose_law(compilation, ranges);
    find_abilities(compilation, ranges);
    choose_range_rule(compilation, ranges);
    find_gradient_floor(compilation, ranges);
    compilation.model.fastest = fastest_rates(compilation.model, ranges);
}

}  // namespace vivace::agents
