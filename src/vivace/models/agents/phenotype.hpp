#pragma once

// The slow clock: type changes, rules, volumes, damage, death and the cycle; and then the divisions.

#include "vivace/models/agents/cells.hpp"
#include "vivace/models/agents/rules.hpp"

namespace vivace::agents {

struct Phenotype : Senses {
    double dt;
    struct Options {
        bool transforms, rules_first, exponential_chances, before_1_14;
    } options;

    /// That the first of some events, whose rates add up to `rate`, comes within the step.
    VIVACE_INLINE double exponential_chance(double rate) const { return 1 - math::exp(-std::min(rate * dt, 100.0)); }

    /// The type that a live cell changes to, or -1. With linear chances, the first of several that come up wins.
    VIVACE_INLINE int draw_type(std::size_t i, int own) const {
        const Numbering& number = world.biology.number;
        double total = 0;
        int chosen = -1;
        for (int type = 0; type < number.types; ++type) {
            const double rate = world.behavior(i, number.of(behavior::transform, type));
            if (type == own || rate <= 0) continue;
            const auto lots = world.draws(i).uniforms(Purpose::type_change, type);
            if (!options.exponential_chances && lots[0] < rate * dt) return type;
            total += rate;
            if (lots[1] * total < rate) chosen = type;  // in the end, each in proportion to its rate
        }
        if (!options.exponential_chances || chosen < 0) return -1;
        return world.draws(i).happens(exponential_chance(total), Purpose::type_change, own) ? chosen : -1;
    }

    /// Returns whether the type has changed.
    VIVACE_INLINE bool change_type(std::size_t i) const {
        const CellViews& cells = world.cells;
        const Status status = cells.status_of(i);
        const int type = options.transforms && !status.is_dead() ? draw_type(i, status.type()) : -1;
        if (type < 0) return false;
        const double damage = cells.can_be_damaged() ? cells.damage[i] : 0;
        world.become(i, type, options.before_1_14);
        if (options.before_1_14) {  // those releases reset the volume, and kept the damage
            cells.size_as(i, world.biology.types[type], 1);
            if (cells.can_be_damaged()) cells.damage[i] = damage;
        }
        return true;
    }

    /// Fluid, nuclear solid and cytoplasmic solid each relax toward a goal.
    VIVACE_INLINE void relax_compartments(std::size_t i, const CellType& type, Status status) const {
        const CellViews& cells = world.cells;
        const VolumeRates& rates = type.rates[status.is_dead() ? status.phase() - apoptotic + 1 : 0];
        const double fraction = !status.is_dead() ? type.fluid_fraction : status.phase() == swelling ? 1 : 0;
        const double goal = status.is_dead() ? 0 : cells.goal[i];
        const auto relax = [&](double& value, double rate, double toward) {
            value = std::max(value + dt * rate * (toward - value), 0.0);
        };
        relax(cells.fluid[i], rates.fluid, fraction * cells.volume(i));
        relax(cells.nuclear[i], rates.nuclear, goal);
        relax(cells.cytoplasm[i], rates.cytoplasm, goal * type.cytoplasm / (type.nuclear + 1e-16));
        cells.update_radius(i);
    }

    /// Returns whether the cell has grown enough to divide instead.
    VIVACE_INLINE bool grow_linearly(std::size_t i, const CellType& type) const {
        const double volume = world.cells.volume(i);
        if (volume > ball_factor * cube(type.division_diameter / 2)) return true;
        world.cells.scale_volume(i, std::max(1 + world.behavior(i, behavior::growth_rate) * dt / volume, 1e-3));
        return false;
    }

    VIVACE_INLINE void enter(std::size_t i, int phase) const {
        world.cells.status[i] = Status::of(world.cells.status_of(i).type(), phase).word;
        world.cells.clock[i] = 0;
    }

    VIVACE_INLINE void draw_death(std::size_t i, const CellType& type) const {
        const CellViews& cells = world.cells;
        const double apoptosis = world.behavior(i, behavior::apoptosis);
        const double necrosis = world.behavior(i, behavior::necrosis);
        if (apoptosis <= 0 && necrosis <= 0) return;
        const auto lots = world.draws(i).uniforms(Purpose::death);
        bool by_apoptosis = lots[0] < apoptosis * dt;
        bool dies = by_apoptosis || lots[1] < necrosis * dt;
        if (options.exponential_chances) {
            dies = lots[0] < exponential_chance(apoptosis + necrosis);
            by_apoptosis = lots[1] * (apoptosis + necrosis) < apoptosis;
        }
        if (!dies) return;
        enter(i, by_apoptosis ? apoptotic : swelling);
        atomic_add(by_apoptosis ? world.tally->apoptoses : world.tally->necroses, 1);
        cells.goal[i] = type.rupture * cells.volume(i);
        write_vector(cells.motility, i, {});
        world.stop_exchange(i);
    }

    VIVACE_INLINE static bool is_among(unsigned phases, int which) { return (phases >> which & 1) != 0; }

    VIVACE_INLINE bool leaves(std::size_t i, const CellType& type, int phase, double rate) const {
        if (!is_among(type.fixed_phases, phase)) return world.draws(i).happens(rate * dt, Purpose::cycle);
        const double early = options.before_1_14 ? 1e-6 : 0.5;  // in steps
        return rate > 0 && world.cells.clock[i] * dt > 1 / rate - dt * early;
    }

    VIVACE_INLINE void advance_death(std::size_t i, const CellType& type, int phase) const {
        const double duration = phase == apoptotic ? type.apoptosis_duration : type.lysed_duration;
        if (phase == swelling && type.volume_law == VolumeLaw::compartments) {
            if (world.cells.volume(i) >= world.cells.goal[i]) enter(i, lysed);
        } else if (duration == 0 || leaves(i, type, phase, 1 / duration)) {
            world.cells.status[i] |= Status::gone;
            atomic_add(world.tally->removed, 1);
        }
    }

    /// Returns whether the cell divides.
    VIVACE_INLINE bool advance_cycle(std::size_t i, const CellType& type, int phase) const {
        if (type.phases == 0 || !leaves(i, type, phase, world.behavior(i, behavior::phase_exit + phase))) return false;
        const int next = (phase + 1) % type.phases;
        enter(i, next);
        if (is_among(type.doubling_phases, next)) world.cells.goal[i] *= 2;
        return is_among(type.dividing_phases, phase);
    }

    VIVACE_INLINE void operator()(std::size_t i) const {
        const CellViews& cells = world.cells;
        if (options.rules_first) apply_rules(i);
        if (change_type(i) || !options.rules_first) apply_rules(i);
        const CellType& type = world.type_of(i);
        const Status before = cells.status_of(i);
        bool divides = false;
        if (type.volume_law == VolumeLaw::compartments) relax_compartments(i, type, before);
        if (type.volume_law == VolumeLaw::linear && !before.is_dead()) divides = grow_linearly(i, type);
        if (!(cells.radius[i] < 5000)) return world.report_broken(i);
        if (cells.can_be_damaged()) {
            cells.damage[i] = (cells.damage[i] + dt * world.behavior(i, behavior::damage_rate)) /
                              (1 + dt * world.behavior(i, behavior::repair_rate));
        }
        if (!before.is_dead()) draw_death(i, type);
        ++cells.clock[i];
        const Status status = cells.status_of(i);
        if (status.is_dead()) return advance_death(i, type, status.phase());
        if (!advance_cycle(i, type, status.phase()) && !divides) return;
        if (world.draws(i).uniforms(Purpose::division_ratio)[1] < type.division_probability) {
            cells.status[i] |= Status::dividing;
            atomic_add(world.tally->births, 1);
        } else if (type.fallback >= 0) {
            world.become(i, type.fallback);
        } else {
            cells.goal[i] = std::min(cells.goal[i], type.nuclear);  // or each round would double it
        }
    }
};

struct FindMothers {
    View<const std::uint32_t> status;
    Appender<std::int32_t> mothers;
    VIVACE_INLINE void operator()(std::size_t i) const {
        if (Status{status[i]}.has(Status::dividing)) mothers.add(static_cast<std::int32_t>(i));
    }
};

struct Birth {
    std::uint64_t daughter, mother, step;
};

/// Parts a mother from her daughter, whose row is a copy of hers.
struct Divide {
    World world;
    View<const std::int32_t> mothers;
    std::size_t first_daughter;
    View<Birth> births;
    bool clears_damage;

    VIVACE_INLINE void operator()(std::size_t k) const {
        const CellViews& cells = world.cells;
        const std::size_t mother = mothers[k];
        const std::size_t daughter = first_daughter + k;
        const Draws draws = world.draws(mother);
        const double radius = radius_of(cells.volume(mother));
        double share = 0.5;  // the daughter's
        double forward = radius;
        double back = radius / 2;
        if (world.type_of(mother).volume_law == VolumeLaw::linear) {
            const double ratio = 0.9 + 0.2 * draws.uniforms(Purpose::division_ratio)[0];
            share = ratio / (1 + ratio);
            forward = square(radius / 4) * (1 - share);
            back = square(radius / 4) * share;
        }
        const Point x = cells.at(mother);
        const Point axis = draws.direction(Purpose::division_axis, world.space.dimensions);
        const auto part = [&](std::size_t i, double kept, double offset) {
            cells.status[i] &= ~Status::dividing;
            cells.put(i, world.space.wrapped(plus(x, offset, axis)));
            if (world.type_of(i).volume_law != VolumeLaw::constant) cells.scale_volume(i, kept);
            world.each_conserved([&](View<double> variable) { variable[i] *= kept; });
            if (clears_damage && cells.can_be_damaged()) cells.damage[i] = 0;
        };
        part(mother, 1 - share, -back);
        part(daughter, share, forward);
        cells.id[daughter] = draws.bits(Purpose::daughter_id)[0];
        write_vector(cells.last_velocity, daughter, {});
        if (cells.can_be_damaged()) cells.target[daughter] = nobody;
        births[k] = {cells.id[daughter], draws.id, world.step};
    }
};

}  // namespace vivace::agents
