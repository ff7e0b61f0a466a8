#pragma once

// Verlet lists (Verlet 1967, Phys. Rev. 159, 98), built from cell lists (Allen and Tildesley, Computer Simulation of
// Liquids, chapter 5). With r the range of a cell's forces and contacts, and all lengths in um, cell i lists cell j if
//
//     |x_i - x_j| < r_i + r_j + skin
//
// so the lists last until some cell has moved by half the skin; search.hpp finds them. Ours: positions are compared in
// fixed point, and sums over neighbors are integers, so that neither their order nor the skin can change a bit.

#include "vivace/core/exact_sum.hpp"
#include "vivace/device/lane_tools.hpp"
#include "vivace/models/agents/state/tissue_view.hpp"

namespace vivace::agents {

/// What neighbors need of a cell besides its body. It changes with a new set of lists, or by a meal.
struct Traits {
    float root_repulsion, root_adhesion;
    float reach;  ///< of adhesion and contact, in ticks
    Status status;

    VIVACE_INLINE Word4 packed() const {
        using Word = std::uint32_t;
        return {{reinterpret<Word>(root_repulsion), reinterpret<Word>(root_adhesion), reinterpret<Word>(reach),
                 status.word}};
    }
    VIVACE_INLINE static Traits of(const Word4& record) {
        const auto& w = record.words;
        return {reinterpret<float>(w[0]), reinterpret<float>(w[1]), reinterpret<float>(w[2]), {w[3]}};
    }
};

/// Where each cell's list lies.
struct ListLayout {
    /// The k-th entries of this many cells lie side by side, for one load of a batch or a warp.
    static constexpr std::size_t tile = 32;

    int width;                        ///< the room of each list, where all have the same
    View<const std::int32_t> starts;  ///< or else, for each tile, the sum of the rooms before it

    VIVACE_INLINE std::size_t first_entry(std::size_t i) const {
        return (starts.data() == nullptr ? i / tile * width : starts[i / tile]) * tile + i % tile;
    }
};

struct NeighborListView : ListLayout {
    View<const Body> bodies;
    View<const Word4> traits;  ///< null where all cells are alike
    View<const std::int32_t> count, entries;

    /// In ticks, from cell j to cell i.
    VIVACE_INLINE std::array<float, 3> separation(std::size_t i, std::size_t j) const {
        const Body a = bodies[i];
        const Body b = bodies[j];
        return {ticks_between(a.words[0], b.words[0]), ticks_between(a.words[1], b.words[1]),
                ticks_between(a.words[2], b.words[2])};
    }

    /// Whether cell i, whose type has this sensing radius, is in contact with cell j.
    VIVACE_INLINE bool touches(std::size_t i, std::size_t j, double sensing_radius) const {
        const auto d = separation(i, j);
        const float reach = sensing_radius > 0 ? static_cast<float>(sensing_radius) * ticks_per_um
                                               : Traits::of(traits[i]).reach + Traits::of(traits[j]).reach;
        return d[0] * d[0] + d[1] * d[1] + d[2] * d[2] < reach * reach;
    }

    /// Calls `visit(j)` for the cells in the list of cell i.
    template <class Visit> VIVACE_INLINE void each(std::size_t i, const Visit& visit) const {
        const View<const std::int32_t> list = entries + first_entry(i);
        for (int k = 0, end = count[i]; k < end; ++k) visit(static_cast<std::size_t>(list[k * tile]));
    }
};

inline constexpr float cortex_thickness = 1.5;  ///< um

/// Two cells can affect each other only within the sum of their ranges.
struct RangeRule {
    static constexpr float room_for_meal = 1.15F;  ///< in radius, which is half the volume
    Law law;
    bool contacts;  ///< whether they go by the adhesion distance
    float least;    ///< half the largest sensing radius

    VIVACE_INLINE float of(float radius, double adhesion_distance) const {
        float range = law == Law::none ? 0 : law == Law::cortex ? radius + cortex_thickness : radius;
        if (law == Law::quadratic || contacts) range = std::max(range, radius * static_cast<float>(adhesion_distance));
        return std::max(range, least);
    }
    /// As the lists take it: a cell that may eat has room to grow by a meal.
    VIVACE_INLINE float of(const TissueView& tissue, std::size_t i) const {
        const float radius = tissue.cells.radius[i] * (tissue.type_of(i).may_eat ? room_for_meal : 1);
        return of(radius, tissue.behavior(i, behavior::adhesion_distance));
    }
};

VIVACE_INLINE float radius_in_ticks(const TissueView& tissue, std::size_t i) {
    return std::max(tissue.cells.radius[i] * ticks_per_um, 1.0F);  // forces divide by it
}

VIVACE_INLINE float reach_in_ticks(const TissueView& tissue, std::size_t i) {
    return std::max(radius_in_ticks(tissue, i) * static_cast<float>(tissue.behavior(i, behavior::adhesion_distance)),
                    1.0F);
}

/// Makes bodies and traits from the cells' state.
struct MakeBodies {
    TissueView tissue;
    View<Body> bodies, anchors;
    View<Word4> traits;
    View<float> root_affinity;  ///< of each cell to each type

    VIVACE_INLINE void operator()(std::size_t i) const {
        const Vec3 x = tissue.cells.at(i);
        const float radius = radius_in_ticks(tissue, i);
        bodies[i] = anchors[i] = {{ticks_of(x[0]), ticks_of(x[1]), ticks_of(x[2]), reinterpret<std::uint32_t>(radius)}};
        if (traits.data() == nullptr) return;
        const auto root = [&](int which) {
            return static_cast<float>(std::sqrt(std::max(tissue.behavior(i, which), 0.0)));
        };
        const bool pushes = tissue.type_of(i).pushes;
        traits[i] = Traits{.root_repulsion = pushes ? root(behavior::repulsion) : 0,
                           .root_adhesion = pushes ? root(behavior::adhesion) : 0,
                           .reach = reach_in_ticks(tissue, i),
                           .status = {tissue.cells.status[i] | (pushes ? 0 : passive)}}
                        .packed();
        const Numbering& number = tissue.biology.number;
        for (int type = 0; type < number.types && root_affinity.data() != nullptr; ++type)
            root_affinity[i * number.types + type] = root(number.of(behavior::affinity, type));
    }

    static constexpr std::uint32_t passive = 1U << 31;  ///< in the traits' status: it takes no part in forces
};

}  // namespace vivace::agents
