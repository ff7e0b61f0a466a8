#pragma once

// The slow clock: type changes, rules, volumes, damage, death and the cycle; and then the divisions.

#include "vivace/models/agents/phenotype/rules.hpp"
#include "vivace/models/agents/state/cells.hpp"

namespace vivace::agents {

struct Phenotype : Senses {
    double dt;
    struct Options {
        bool transforms, rules_first, exponential_chances, before_1_14;
    } options;

    /// What a step holds for a live cell.
    struct Course {
        int death = 0;       ///< the phase that it dies into, if it does
        double entries = 0;  ///< the integral of its rate of cycle entry, while its cycle has one phase
    };

    VIVACE_INLINE double rate_of_change(std::size_t i, int type) const {
        const bool is_own = type == world.cells.status_of(i).type();
        return is_own ? 0 : world.behavior(i, world.biology.number.of(behavior::transform, type));
    }
    VIVACE_INLINE int types_to_change_to() const { return options.transforms ? world.biology.number.types : 0; }

    VIVACE_INLINE void change_type(std::size_t i, int type) const {
        const CellViews& cells = world.cells;
        const double damage = cells.can_be_damaged() ? cells.damage[i] : 0;
        world.become(i, type, options.before_1_14);
        if (options.before_1_14) {  // those releases reset the volume, and kept the damage
            cells.size_as(i, world.biology.types[type], 1);
            if (cells.can_be_damaged()) cells.damage[i] = damage;
        }
    }

    /// With linear chances, the first of several types that come up wins. Returns whether the type has changed.
    VIVACE_INLINE bool draw_type(std::size_t i) const {
        if (world.cells.status_of(i).is_dead()) return false;
        for (int type = 0; type < types_to_change_to(); ++type) {
            if (!world.draws(i).happens(rate_of_change(i, type) * dt, Purpose::type_change, type)) continue;
            change_type(i, type);
            return true;
        }
        return false;
    }

    /// With linear chances. Returns the phase that the cell dies into, or 0.
    VIVACE_INLINE int draw_death(std::size_t i) const {
        const double apoptosis = world.behavior(i, behavior::apoptosis);
        const double necrosis = world.behavior(i, behavior::necrosis);
        if (apoptosis <= 0 && necrosis <= 0) return 0;
        const auto lots = world.draws(i).uniforms(Purpose::death);
        return lots[0] < apoptosis * dt ? apoptotic : lots[1] < necrosis * dt ? swelling : 0;
    }

    /// With exponential chances, deaths and changes of type compete as in Gillespie's method: a live cell goes from one
    /// event to the next, and each new type has the rest of the step.
    VIVACE_INLINE Course follow_events(std::size_t i) const {
        constexpr std::uint32_t most_events = 256;
        Course course;
        double left = dt;
        for (std::uint32_t event = 0; event < most_events; ++event) {
            const double apoptosis = world.behavior(i, behavior::apoptosis);
            const double dying = apoptosis + world.behavior(i, behavior::necrosis);
            double total = dying;
            for (int type = 0; type < types_to_change_to(); ++type) total += rate_of_change(i, type);
            const auto lots = total > 0 ? world.draws(i).uniforms(Purpose::death, event) : std::array<double, 2>{};
            const double wait = lots[0] < total * left ? -math::log(1 - lots[0]) / total : left;
            if (world.type_of(i).phases == 1)
                course.entries += world.behavior(i, behavior::phase_exit) * std::min(wait, left);
            if (wait >= left) break;
            left -= wait;
            const double lot = lots[1] * total;
            if (lot < dying) return {lot < apoptosis ? apoptotic : swelling, course.entries};
            int type = 0;
            for (double sum = dying; type + 1 < types_to_change_to(); ++type) {
                sum += rate_of_change(i, type);
                if (lot < sum) break;
            }
            change_type(i, type);
            apply_rules(i);
        }
        return course;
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

    VIVACE_INLINE void die(std::size_t i, const CellType& type, int phase) const {
        const CellViews& cells = world.cells;
        enter(i, phase);
        atomic_add(phase == apoptotic ? world.tally->apoptoses : world.tally->necroses, 1);
        cells.goal[i] = type.rupture * cells.volume(i);
        write_vector(cells.motility, i, {});
        world.stop_exchange(i);
    }

    VIVACE_INLINE static bool is_among(unsigned phases, int which) { return (phases >> which & 1) != 0; }

    /// A random phase ends with the `chance`. With exponential chances a fixed one ends at the step before or after its
    /// time, by a lot that makes it right on average.
    VIVACE_INLINE bool leaves(std::size_t i, const CellType& type, int phase, double rate, double chance) const {
        if (!is_among(type.fixed_phases, phase)) return world.draws(i).happens(chance, Purpose::cycle);
        double early = options.before_1_14 ? 1e-6 : 0.5;  // in steps
        if (options.exponential_chances) early = std::max(world.draws(i).uniforms(Purpose::cycle)[0], 1e-6);
        return rate > 0 && world.cells.clock[i] * dt > 1 / rate - dt * early;
    }

    VIVACE_INLINE void advance_death(std::size_t i, const CellType& type, int phase) const {
        const double duration = phase == apoptotic ? type.apoptosis_duration : type.lysed_duration;
        if (phase == swelling && type.volume_law == VolumeLaw::compartments) {
            if (world.cells.volume(i) >= world.cells.goal[i]) enter(i, lysed);
        } else if (duration == 0 || leaves(i, type, phase, 1 / duration, 1 / duration * dt)) {
            world.cells.status[i] |= Status::gone;
            atomic_add(world.tally->removed, 1);
        }
    }

    /// A daughter cannot divide in the step of her birth, so with k dt cells multiply too slowly. Exponential chances
    /// make up for that: they are exp(k dt) - 1 in a cycle of one phase, and larger by that factor in any other.
    VIVACE_INLINE double chance_of_exit(std::size_t i, const CellType& type, double rate, const Course& course) const {
        if (!options.exponential_chances) return rate * dt;
        if (type.phases == 1) return math::exp(std::min(course.entries, 1.0)) - 1;
        const auto rate_of = [&](int phase) { return world.behavior(i, behavior::phase_exit + phase); };
        return rate * dt * (1 + multiplication_rate(type, rate_of) * dt / 2);
    }

    /// Returns whether the cell divides.
    VIVACE_INLINE bool advance_cycle(std::size_t i, const CellType& type, int phase, const Course& course) const {
        if (type.phases == 0) return false;
        const double rate = world.behavior(i, behavior::phase_exit + phase);
        if (!leaves(i, type, phase, rate, chance_of_exit(i, type, rate, course))) return false;
        const int next = (phase + 1) % type.phases;
        enter(i, next);
        if (is_among(type.doubling_phases, next)) world.cells.goal[i] *= 2;
        return is_among(type.dividing_phases, phase);
    }

    VIVACE_INLINE void operator()(std::size_t i) const {
        const CellViews& cells = world.cells;
        Course course;
        if (options.rules_first || options.exponential_chances) apply_rules(i);
        if (options.exponential_chances) {
            if (!cells.status_of(i).is_dead()) course = follow_events(i);
        } else if (draw_type(i) || !options.rules_first) {
            apply_rules(i);
        }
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
        if (!before.is_dead() && !options.exponential_chances) course.death = draw_death(i);
        if (course.death != 0) die(i, type, course.death);
        ++cells.clock[i];
        const Status status = cells.status_of(i);
        if (status.is_dead()) return advance_death(i, type, status.phase());
        if (!advance_cycle(i, type, status.phase(), course) && !divides) return;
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
