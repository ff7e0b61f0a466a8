#pragma once

// Multivariate Hill responses: PhysiCell's rule grammar (Johnson et al. 2025, Cell). For one behavior with the base
// value b0, where a signal and its half_max share a unit, as do b, b0, highest and lowest:
//
//     S = sum of (signal / half_max)^power,   U = S/(1 + S) over the rules that increase it, D over those that decrease
//     b = (1 - D) (b0 + (highest - b0) U) + D lowest
//
// The ramp and the step are ours.

#include "vivace/models/agents/mechanics/neighbor_list.hpp"

namespace vivace::agents {

/// A rule's term of S. A ramp or a step gives the odds of its level, so that alone it is met exactly.
VIVACE_INLINE double odds_of(const Rule& rule, double signal) {
    constexpr double certain = 1e150;  // and a sum of these is still finite
    if (rule.shape == RuleShape::step) return signal >= rule.half_max ? certain : 0;
    if (rule.shape == RuleShape::ramp) {
        const double level = (signal - rule.from) / (rule.until - rule.from);
        return level <= 0 ? 0 : level < 1 ? level / (1 - level) : certain;
    }
    return signal > 0 ? std::min(math::pow(signal / rule.half_max, rule.power), double{certain}) : 0;
}

/// Gives the signals that a cell senses, and applies its rules to them.
struct SignalReader {
    TissueView tissue;
    NeighborListView neighbor_list;

    /// Neighbors count as they were before this step.
    VIVACE_INLINE double contacts(std::size_t i, const Signal& signal) const {
        const double sensing_radius = tissue.type_of(i).sensing_radius;
        int count = 0;
        neighbor_list.each(i, [&](std::size_t j) {
            const Status other = Traits::of(neighbor_list.traits[j]).status;
            const bool counts = signal.kind == Signal::type_contact        ? other.type() == signal.index
                                : signal.kind == Signal::live_contact      ? !other.is_dead()
                                : signal.kind == Signal::dead_contact      ? other.is_dead()
                                : signal.kind == Signal::apoptotic_contact ? other.phase() == apoptotic
                                                                           : other.is_necrotic();
            if (counts && neighbor_list.touches(i, j, sensing_radius)) ++count;
        });
        return count;
    }

    VIVACE_INLINE double read(std::size_t i, const Signal& signal) const {
        const CellViews& cells = tissue.cells;
        const Status status = cells.status_of(i);
        switch (signal.kind) {
            case Signal::pressure:
                return cells.pressure[i];
            case Signal::volume:
                return cells.volume(i);
            case Signal::time:
                return tissue.time;
            case Signal::damage:
                return cells.damage[i];
            case Signal::damage_delivered:
                return cells.delivered[i];
            case Signal::attacking:
                return cells.target.is_set(i) ? 1 : 0;
            case Signal::dead:
                return status.is_dead() ? 1 : 0;
            case Signal::is_apoptotic:
                return status.phase() == apoptotic ? 1 : 0;
            case Signal::is_necrotic:
                return status.is_necrotic() ? 1 : 0;
            case Signal::substance:
                return tissue.fields[signal.index].at(tissue.space.voxel_at(cells.at(i)));
            case Signal::gradient:
                return norm(tissue.fields[signal.index].gradient(tissue.space.voxel_at(cells.at(i)), tissue.space));
            case Signal::custom:
                return tissue.behavior(i, tissue.biology.number.custom(signal.index));
            default:
                return contacts(i, signal);
        }
    }

    VIVACE_INLINE void apply_rules(std::size_t i) const {
        const Biology& biology = tissue.biology;
        const Status status = tissue.cells.status_of(i);
        const CellType& type = biology.types[status.type()];
        for (int r = type.first_response; r < type.end_response; ++r) {
            const Response& response = biology.responses[r];
            if (status.is_dead() && !response.applies_to_dead) continue;
            double up = 0;
            double down = 0;
            for (int k = response.first_rule; k < response.end_rule; ++k) {
                const Rule& rule = biology.rules[k];
                const double odds = odds_of(rule, status.is_dead() && !rule.applies_to_dead ? 0 : read(i, rule.signal));
                up += rule.increases ? odds : 0;
                down += rule.increases ? 0 : odds;
            }
            const double base = biology.base_of(status.type(), response.behavior);
            const double raised = base + (response.highest - base) * (up / (1 + up));
            const double lowered = down / (1 + down);
            tissue.cells.behaviors[biology.column[response.behavior]][i] =
                (1 - lowered) * raised + lowered * response.lowest;
        }
    }
};

}  // namespace vivace::agents
