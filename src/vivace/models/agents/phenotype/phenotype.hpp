#pragma once

// The phenotype step: changes of type, rules, volumes, damage, death and the cycle. The models
// are PhysiCell's (Ghaffarizadeh et al. 2018, PLoS Comput. Biol. 14, e1005991). A cell's fluid F, nuclear solid N and
// cytoplasmic solid C (um^3) relax by forward Euler, at rates r in 1/min, and its damage D by backward Euler:
//
//     dF/dt = r_F (f V - F),   dN/dt = r_N (goal - N),   dC/dt = r_C (q goal - C),   V = F + N + C
//     dD/dt = damage rate - repair rate D
//
// Here f is the fluid fraction, and q is C/N at the start. With linear chances, an event of the rate k happens with the
// chance k dt, as in PhysiCell. Exponential chances are ours: deaths and changes of type compete within the step, by
// the direct method of Gillespie (1977, J. Phys. Chem. 81, 2340). Linear growth is BioDynaMo's.

#include "vivace/models/agents/phenotype/rules.hpp"
#include "vivace/models/agents/state/tissue_view.hpp"

namespace vivace::agents {

struct Phenotype : SignalReader {
    double dt;
    struct Options {
        bool transforms, rules_first, exponential_chances, before_1_14;
    } options;

    /// What a step holds for a live cell.
    struct StepEvents {
        int death = 0;       ///< the phase that it dies into, if it does
        double entries = 0;  ///< the integral of its rate of cycle entry, while its cycle has one phase
    };

    VIVACE_INLINE double rate_of_change(std::size_t i, int type) const {
        const bool is_own = type == tissue.cells.status_of(i).type();
        return is_own ? 0 : tissue.behavior(i, tissue.biology.number.of(behavior::transform, type));
    }
    VIVACE_INLINE int types_to_change_to() const { return options.transforms ? tissue.biology.number.types : 0; }

    VIVACE_INLINE void change_type(std::size_t i, int type) const {
        const CellViews& cells = tissue.cells;
        const double damage = cells.can_be_damaged() ? cells.damage[i] : 0;
        tissue.set_type(i, type, options.before_1_14);
        if (options.before_1_14) {  // those releases reset the volume, and kept the damage
            cells.size_as(i, tissue.biology.types[type], 1);
            if (cells.can_be_damaged()) cells.damage[i] = damage;
        }
    }

    /// With linear chances, the first of several types that come up wins. Returns whether the type has changed.
    VIVACE_INLINE bool draw_type(std::size_t i) const {
        if (tissue.cells.status_of(i).is_dead()) return false;
        for (int type = 0; type < types_to_change_to(); ++type) {
            if (!tissue.random(i).happens(rate_of_change(i, type) * dt, Purpose::type_change, type)) continue;
            change_type(i, type);
            return true;
        }
        return false;
    }

    /// With linear chances. Returns the phase that the cell dies into, or 0.
    VIVACE_INLINE int draw_death(std::size_t i) const {
        const double apoptosis = tissue.behavior(i, behavior::apoptosis);
        const double necrosis = tissue.behavior(i, behavior::necrosis);
        if (apoptosis <= 0 && necrosis <= 0) return 0;
        const auto uniforms = tissue.random(i).uniforms(Purpose::death);
        return uniforms[0] < apoptosis * dt ? apoptotic : uniforms[1] < necrosis * dt ? swelling : 0;
    }

    /// With exponential chances, deaths and changes of type compete as in Gillespie's method: a live cell goes from one
    /// event to the next, and each new type has the rest of the step.
    VIVACE_INLINE StepEvents follow_events(std::size_t i) const {
        constexpr std::uint32_t most_events = 256;
        StepEvents events;
        double left = dt;
        for (std::uint32_t event = 0; event < most_events; ++event) {
            const double apoptosis = tissue.behavior(i, behavior::apoptosis);
            const double dying = apoptosis + tissue.behavior(i, behavior::necrosis);
            double total = dying;
            for (int type = 0; type < types_to_change_to(); ++type) total += rate_of_change(i, type);
            const auto uniforms =
                total > 0 ? tissue.random(i).uniforms(Purpose::death, event) : std::array<double, 2>{};
            const double wait = uniforms[0] < total * left ? -math::log(1 - uniforms[0]) / total : left;
            if (tissue.type_of(i).phases == 1)
                events.entries += tissue.behavior(i, behavior::phase_exit) * std::min(wait, left);
            if (wait >= left) break;
            left -= wait;
            const double threshold = uniforms[1] * total;
            if (threshold < dying) return {threshold < apoptosis ? apoptotic : swelling, events.entries};
            int type = 0;
            for (double sum = dying; type + 1 < types_to_change_to(); ++type) {
                sum += rate_of_change(i, type);
                if (threshold < sum) break;
            }
            change_type(i, type);
            apply_rules(i);
        }
        return events;
    }

    /// Fluid, nuclear solid and cytoplasmic solid each relax toward a goal.
    VIVACE_INLINE void relax_compartments(std::size_t i, const CellType& type, Status status) const {
        const CellViews& cells = tissue.cells;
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
        const double volume = tissue.cells.volume(i);
        if (volume > ball_factor * cube(type.division_diameter / 2)) return true;
        tissue.cells.scale_volume(i, std::max(1 + tissue.behavior(i, behavior::growth_rate) * dt / volume, 1e-3));
        return false;
    }

    VIVACE_INLINE void enter(std::size_t i, int phase) const {
        tissue.cells.status[i] = Status::of(tissue.cells.status_of(i).type(), phase).word;
        tissue.cells.clock[i] = 0;
    }

    VIVACE_INLINE void die(std::size_t i, const CellType& type, int phase) const {
        const CellViews& cells = tissue.cells;
        enter(i, phase);
        atomic_add(phase == apoptotic ? tissue.counters->apoptoses : tissue.counters->necroses, 1);
        cells.goal[i] = type.rupture * cells.volume(i);
        write_vector(cells.motility, i, {});
        tissue.stop_exchange(i);
    }

    VIVACE_INLINE static bool is_among(unsigned phases, int which) { return (phases >> which & 1) != 0; }

    /// A random phase ends with the `chance`. With exponential chances a fixed one ends at the step before or after its
    /// time, at random, which makes it right on average.
    VIVACE_INLINE bool leaves(std::size_t i, const CellType& type, int phase, double rate, double chance) const {
        if (!is_among(type.fixed_phases, phase)) return tissue.random(i).happens(chance, Purpose::cycle);
        double early = options.before_1_14 ? 1e-6 : 0.5;  // in steps
        if (options.exponential_chances) early = std::max(tissue.random(i).uniforms(Purpose::cycle)[0], 1e-6);
        return rate > 0 && tissue.cells.clock[i] * dt > 1 / rate - dt * early;
    }

    VIVACE_INLINE void advance_death(std::size_t i, const CellType& type, int phase) const {
        const double duration = phase == apoptotic ? type.apoptosis_duration : type.lysed_duration;
        if (phase == swelling && type.volume_law == VolumeLaw::compartments) {
            if (tissue.cells.volume(i) >= tissue.cells.goal[i]) enter(i, lysed);
        } else if (duration == 0 || leaves(i, type, phase, 1 / duration, 1 / duration * dt)) {
            tissue.cells.status[i] |= Status::gone;
            atomic_add(tissue.counters->removed, 1);
        }
    }

    /// A daughter cannot divide in the step of her birth, so with k dt cells multiply too slowly. Exponential chances
    /// make up for that: they are exp(k dt) - 1 in a cycle of one phase, and larger by that factor in any other.
    VIVACE_INLINE double chance_of_exit(std::size_t i, const CellType& type, double rate,
                                        const StepEvents& events) const {
        if (!options.exponential_chances) return rate * dt;
        if (type.phases == 1) return math::exp(std::min(events.entries, 1.0)) - 1;
        const auto rate_of = [&](int phase) { return tissue.behavior(i, behavior::phase_exit + phase); };
        return rate * dt * (1 + multiplication_rate(type, rate_of) * dt / 2);
    }

    /// Returns whether the cell divides.
    VIVACE_INLINE bool advance_cycle(std::size_t i, const CellType& type, int phase, const StepEvents& events) const {
        if (type.phases == 0) return false;
        const double rate = tissue.behavior(i, behavior::phase_exit + phase);
        if (!leaves(i, type, phase, rate, chance_of_exit(i, type, rate, events))) return false;
        const int next = (phase + 1) % type.phases;
        enter(i, next);
        if (is_among(type.doubling_phases, next)) tissue.cells.goal[i] *= 2;
        return is_among(type.dividing_phases, phase);
    }

    VIVACE_INLINE void operator()(std::size_t i) const {
        const CellViews& cells = tissue.cells;
        StepEvents events;
        if (options.rules_first || options.exponential_chances) apply_rules(i);
        if (options.exponential_chances) {
            if (!cells.status_of(i).is_dead()) events = follow_events(i);
        } else if (draw_type(i) || !options.rules_first) {
            apply_rules(i);
        }
        const CellType& type = tissue.type_of(i);
        const Status before = cells.status_of(i);
        bool divides = false;
        if (type.volume_law == VolumeLaw::compartments) relax_compartments(i, type, before);
        if (type.volume_law == VolumeLaw::linear && !before.is_dead()) divides = grow_linearly(i, type);
        if (!(cells.radius[i] < 5000)) return tissue.report_overflow(i);
        if (cells.can_be_damaged()) {
            cells.damage[i] = (cells.damage[i] + dt * tissue.behavior(i, behavior::damage_rate)) /
                              (1 + dt * tissue.behavior(i, behavior::repair_rate));
        }
        if (!before.is_dead() && !options.exponential_chances) events.death = draw_death(i);
        if (events.death != 0) die(i, type, events.death);
        ++cells.clock[i];
        const Status status = cells.status_of(i);
        if (status.is_dead()) return advance_death(i, type, status.phase());
        if (!advance_cycle(i, type, status.phase(), events) && !divides) return;
        if (tissue.random(i).uniforms(Purpose::division_ratio)[1] < type.division_probability) {
            cells.status[i] |= Status::dividing;
            atomic_add(tissue.counters->births, 1);
        } else if (type.fallback >= 0) {
            tissue.set_type(i, type.fallback);
        } else {
            cells.goal[i] = std::min(cells.goal[i], type.nuclear);  // or each round would double it
        }
    }
};

}  // namespace vivace::agents
