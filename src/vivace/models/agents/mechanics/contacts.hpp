#pragma once

// Phagocytosis and attacks, at PhysiCell's rates k (1/min): each contact begins one with the chance k dt. An attack
// adds `attack damage rate` dt to its target's damage in each step, and ends with the chance dt / duration.
//
// PhysiCell lets its cells act in turn. The three synchronous rounds here are ours. In each, a cell writes only its own
// state, and reads what its neighbors wrote in the round before; so it does not matter which are another rank's.

#include "vivace/models/agents/mechanics/neighbor_list.hpp"
#include "vivace/models/agents/state/growing_list.hpp"

namespace vivace::agents {

struct Contacts {
    TissueView tissue;
    NeighborListView neighbor_list;
    double dt;
    Link prey;   ///< that a cell tries to eat in this step
    Link eater;  ///< whose claim on a cell is the best
    /// Not zero for each cell that is some prey or target. Null if there are ghosts, whose choices it would miss.
    View<std::uint8_t> is_chosen;

    VIVACE_INLINE Status status(std::size_t i) const { return Traits::of(neighbor_list.traits[i]).status; }
    VIVACE_INLINE bool can_act(std::size_t i) const {
        return !status(i).is_dead() && !status(i).has(Status::gone) &&
               tissue.biology.types[status(i).type()].may_eat_or_attack;
    }
    VIVACE_INLINE bool touches(std::size_t i, std::size_t j) const {
        return !status(j).has(Status::gone) &&
               neighbor_list.touches(i, j, tissue.biology.types[status(i).type()].sensing_radius);
    }
    VIVACE_INLINE double pair_uniform(std::size_t i, std::size_t j, Purpose purpose, int which = 0) const {
        return tissue.random(i).toward(tissue.cells.id[j]).uniforms(purpose)[which];
    }
    /// Of cell i's claim on cell j as its prey. The lowest wins.
    VIVACE_INLINE double priority(std::size_t i, std::size_t j) const { return pair_uniform(i, j, Purpose::eating, 1); }
    VIVACE_INLINE double damage_dealt(std::size_t i) const { return tissue.behavior(i, behavior::attack_damage) * dt; }
};

/// Forgets the last step's contacts. It may list the cells that can begin one: in a warp of all kinds of cells, most
/// threads would wait for the few of those.
struct ClearContacts : Contacts {
    Appender<std::int32_t> actors;  ///< or one without room

    VIVACE_INLINE void operator()(std::size_t i) const {
        prey.clear(i);
        eater.clear(i);
        if (is_chosen.data() != nullptr) is_chosen[i] = 0;
        if (!can_act(i)) return tissue.cells.target.clear(i);
        if (actors.room > 0) actors.add(static_cast<std::int32_t>(i));
    }
};

/// Each cell picks at most one prey, and one target. An attack breaks off when the contact does.
struct ChooseContacts : Contacts {
    Appender<std::int32_t> actors;

    VIVACE_INLINE void operator()(std::size_t place) const {
        if (actors.room > 0 ? static_cast<std::int64_t>(place) >= *actors.count : !can_act(place)) return;
        const std::size_t i = actors.room > 0 ? actors.items[place] : place;
        const CellViews& cells = tissue.cells;
        const Numbering& number = tissue.biology.number;
        const std::uint64_t before = cells.target.partner[i];
        cells.target.clear(i);
        const auto choose = [&](const Link& link, std::size_t j) {
            link.set(i, cells.id[j]);
            if (is_chosen.data() != nullptr) is_chosen[j] = 1;
        };
        double best_prey = 2;
        double best_target = 2;
        neighbor_list.each(i, [&](std::size_t j) {
            if (!touches(i, j)) return;
            const Status other = status(j);
            const int eat_behavior = !other.is_dead()      ? number.of(behavior::eat, other.type())
                                     : other.is_necrotic() ? behavior::eat_necrotic
                                                           : behavior::eat_apoptotic;
            const double eat_chance = tissue.behavior(i, eat_behavior) * dt;
            if (eat_chance > 0 && pair_uniform(i, j, Purpose::eating) < eat_chance && priority(i, j) < best_prey) {
                best_prey = priority(i, j);
                choose(prey, j);
            }
            if (other.is_dead()) return;
            if (cells.id[j] == before) choose(cells.target, j);
            const double attack_chance =
                before == no_cell ? tissue.behavior(i, number.of(behavior::attack, other.type())) * dt : 0;
            if (attack_chance <= 0) return;
            const double chance =
                attack_chance * tissue.behavior(j, number.of(behavior::immunogenicity, status(i).type()));
            if (pair_uniform(i, j, Purpose::attack) < chance && pair_uniform(i, j, Purpose::attack, 1) < best_target) {
                best_target = pair_uniform(i, j, Purpose::attack, 1);
                choose(cells.target, j);
            }
        });
    }
};

/// Each cell sums the damage and the pull of its attackers, and picks the best of the claims on it.
struct ReceiveContacts : Contacts {
    std::array<View<float>, 3> force;
    float spring;  ///< 1/min

    VIVACE_INLINE void operator()(std::size_t i) const {
        constexpr double units = 0x1p28;
        const float spring_per_tick = spring / ticks_per_um;
        const CellViews& cells = tissue.cells;
        if (is_chosen.data() != nullptr && is_chosen[i] == 0 && !cells.target.is_set(i)) return;
        std::int64_t damage = 0;
        std::array<std::int64_t, 3> stretch{};
        double best = 2;
        neighbor_list.each(i, [&](std::size_t j) {
            const bool attacked = cells.target.leads_to(j, cells.id[i]) && touches(j, i);
            if (attacked) damage += std::llrint(std::min(damage_dealt(j), 1e8) * units);
            if (attacked || (cells.target.leads_to(i, cells.id[j]) && touches(i, j))) {
                const auto d = neighbor_list.separation(j, i);
                for (int axis = 0; axis < 3; ++axis) stretch[axis] += static_cast<std::int64_t>(d[axis]);
            }
            if (prey.leads_to(j, cells.id[i]) && priority(j, i) < best) {
                best = priority(j, i);
                eater.set(i, cells.id[j]);
            }
        });
        cells.damage[i] += static_cast<double>(damage) / units;
        if (spring == 0 || !tissue.type_of(i).pushes) return;
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) force[axis][i] += spring_per_tick * static_cast<float>(stretch[axis]);
    }
};

/// Prey is eaten, and attacks may end.
struct ResolveContacts : Contacts {
    /// A cell that is claimed does not eat, unless two claim each other and its claim is the better. So nothing that
    /// an eater reads of its prey changes in this round.
    VIVACE_INLINE bool eats(std::size_t i, std::size_t j) const {
        const View<std::uint64_t> id = tissue.cells.id;
        return eater.leads_to(j, id[i]) &&
               (!eater.is_set(i) || (eater.leads_to(i, id[j]) && priority(i, j) < priority(j, i))) && touches(i, j);
    }

    VIVACE_INLINE void operator()(std::size_t i) const {
        const CellViews& cells = tissue.cells;
        if (cells.target.is_set(i)) {
            cells.delivered[i] += damage_dealt(i);
            const double duration = tissue.behavior(i, behavior::attack_duration);
            if (duration <= dt || tissue.random(i).happens(dt / duration, Purpose::attack_end)) cells.target.clear(i);
        }
        if (!prey.is_set(i) && !eater.is_set(i)) return;
        neighbor_list.each(i, [&](std::size_t j) {
            if (eats(j, i)) {
                cells.status[i] |= Status::gone;
                atomic_add(tissue.counters->eaten, 1);
            } else if (eats(i, j)) {
                cells.fluid[i] += cells.fluid[j];
                cells.cytoplasm[i] += cells.nuclear[j] + cells.cytoplasm[j];
                cells.update_radius(i);
                cells.each_conserved([&](const ColumnView& amount) { amount[i] += amount[j]; });
            }
        });
    }
};

/// Shows a step's meals to the neighbors, so that the lists can stay: the eaten take no further part, and the eaters
/// are larger. The lists expire if one has outgrown the room that they left it. The anchors keep the radii that were
/// listed.
struct ShowMeals : Contacts {
    View<Body> bodies;
    View<const Body> anchors;
    View<Word4> traits;

    VIVACE_INLINE void operator()(std::size_t i) const {
        if (!prey.is_set(i) && !eater.is_set(i)) return;
        Traits own = Traits::of(traits[i]);
        if (tissue.cells.status_of(i).has(Status::gone)) own.status.word |= Status::gone | MakeBodies::passive;
        own.reach = reach_in_ticks(tissue, i);
        traits[i] = own.packed();
        const float radius = radius_in_ticks(tissue, i);
        bodies[i].words[3] = reinterpret<std::uint32_t>(radius);
        if (radius > 0.999F * RangeRule::room_for_meal * reinterpret<float>(anchors[i].words[3]))
            TissueView::raise(tissue.counters->lists_expired);
    }
};

}  // namespace vivace::agents
