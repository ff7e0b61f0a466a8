#pragma once

// Verlet lists (Verlet 1967, Phys. Rev. 159, 98), built from cell lists (Allen and Tildesley, Computer Simulation of
// Liquids, chapter 5). With r the range of a cell's forces and contacts, and all lengths in um, cell i lists cell j if
//
//     |x_i - x_j| < r_i + r_j + skin
//
// so the lists last until some cell has moved by half the skin. The cell list's cubes are called bins here, and are
// at least as wide as the longest such distance. Ours: positions are compared in fixed point, bins are folded where
// they are sparse, and sums over neighbors are integers, so that neither their order nor the skin can change a bit.

#include "vivace/core/exact_sum.hpp"
#include "vivace/device/lane_tools.hpp"
#include "vivace/models/agents/state/tissue_view.hpp"

namespace vivace::agents {

/// What neighbors need of a cell besides its body. It changes only between one set of lists and the next.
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

struct NeighborListView {
    /// The k-th entries of this many cells lie side by side, for one load of a batch or a warp.
    static constexpr std::size_t tile = 32;

    View<const Body> bodies;
    View<const Word4> traits;  ///< null where all cells are alike
    View<const std::int32_t> count, entries;
    int width;

    VIVACE_INLINE static std::size_t first_entry(std::size_t i, int width) {
        return i / tile * tile * width + i % tile;
    }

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
        for (int k = 0; k < count[i]; ++k) visit(static_cast<std::size_t>(entries[first_entry(i, width) + k * tile]));
    }
};

inline constexpr float cortex_thickness = 1.5;  ///< um

/// Two cells can affect each other only within the sum of their ranges.
struct RangeRule {
    Law law;
    bool contacts;  ///< whether they go by the adhesion distance
    float least;    ///< half the largest sensing radius

    VIVACE_INLINE float of(float radius, double adhesion_distance) const {
        float range = law == Law::none ? 0 : law == Law::cortex ? radius + cortex_thickness : radius;
        if (law == Law::quadratic || contacts) range = std::max(range, radius * static_cast<float>(adhesion_distance));
        return std::max(range, least);
    }
    VIVACE_INLINE float of(const TissueView& tissue, std::size_t i) const {
        return of(tissue.cells.radius[i], tissue.behavior(i, behavior::adhesion_distance));
    }
};

/// The lowest and highest position, range and radius of some cells, and their number.
struct CellExtents {
    std::array<Extent, 3> position;
    Extent range, radius;
    std::int64_t cells = 0;

    VIVACE_INLINE CellExtents& operator+=(const CellExtents& other) {
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) position[axis] += other.position[axis];
        range += other.range;
        radius += other.radius;
        cells += other.cells;
        return *this;
    }
};

struct MeasureExtents {
    TissueView tissue;
    RangeRule rule;
    VIVACE_INLINE CellExtents operator()(std::size_t i) const {
        if (tissue.cells.status_of(i).has(Status::gone)) return {};
        const Vec3 x = tissue.cells.at(i);
        const double range = rule.of(tissue, i);
        const double radius = tissue.cells.radius[i];
        return {.position = {Extent{x[0], x[0]}, Extent{x[1], x[1]}, Extent{x[2], x[2]}},
                .range = {range, range},
                .radius = {radius, radius},
                .cells = 1};
    }
};

/// Cubic bins over a rank's cells, with an empty layer around them. Where they would far outnumber the cells, an
/// axis is folded: bins that lie a period apart are one.
struct Bins {
    Vec3 low;
    double per_um;
    Int3 spanned, period;

    VIVACE_INLINE std::uint32_t count() const { return static_cast<std::uint32_t>(Box{{}, period}.size()); }
    /// count() for a point beyond them.
    VIVACE_INLINE std::uint32_t at(const Vec3& x) const {
        Int3 bin{};
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const double place = (x[axis] - low[axis]) * per_um;
            if (!(place >= 0 && place < spanned[axis])) return count();
            bin[axis] = static_cast<int>(place);
            if (bin[axis] >= period[axis]) bin[axis] %= period[axis];
        }
        return static_cast<std::uint32_t>(bin[0] + period[0] * (bin[1] + period[1] * bin[2]));
    }
};

struct FindBins {
    CellViews cells;
    Bins bins;
    View<std::uint32_t> keys;
    VIVACE_INLINE void operator()(std::size_t i) const {
        keys[i] = cells.status_of(i).has(Status::gone) ? bins.count() : bins.at(cells.at(i));
    }
};

/// Makes bodies and traits from the cells' state.
struct MakeBodies {
    TissueView tissue;
    View<Body> bodies, anchors;
    View<Word4> traits;
    View<float> root_affinity;  ///< of each cell to each type

    VIVACE_INLINE void operator()(std::size_t i) const {
        const Vec3 x = tissue.cells.at(i);
        const float radius = std::max(tissue.cells.radius[i] * ticks_per_um, 1.0F);  // forces divide by it
        bodies[i] = anchors[i] = {{ticks_of(x[0]), ticks_of(x[1]), ticks_of(x[2]), reinterpret<std::uint32_t>(radius)}};
        if (traits.data() == nullptr) return;
        const auto root = [&](int which) {
            return static_cast<float>(std::sqrt(std::max(tissue.behavior(i, which), 0.0)));
        };
        const bool pushes = tissue.type_of(i).pushes;
        const float reach =
            std::max(radius * static_cast<float>(tissue.behavior(i, behavior::adhesion_distance)), 1.0F);
        traits[i] = Traits{.root_repulsion = pushes ? root(behavior::repulsion) : 0,
                           .root_adhesion = pushes ? root(behavior::adhesion) : 0,
                           .reach = reach,
                           .status = {tissue.cells.status[i] | (pushes ? 0 : passive)}}
                        .packed();
        const Numbering& number = tissue.biology.number;
        for (int type = 0; type < number.types && root_affinity.data() != nullptr; ++type)
            root_affinity[i * number.types + type] = root(number.of(behavior::affinity, type));
    }

    static constexpr std::uint32_t passive = 1U << 31;  ///< in the traits' status: it takes no part in forces
};

/// The cells in the order of their bins, as a search reads them.
struct Candidates {
    std::array<View<std::uint32_t>, 3> position;
    View<float> range;  ///< in ticks, with half the skin
};

struct ListCandidates {
    TissueView tissue;
    RangeRule rule;
    float half_skin;
    View<const Body> bodies;
    View<const std::int32_t> order;
    Candidates sorted;
    VIVACE_INLINE void operator()(std::size_t k) const {
        const Body body = bodies[order[k]];
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) sorted.position[axis][k] = body.words[axis];
        sorted.range[k] = (rule.of(tissue, order[k]) + half_skin) * ticks_per_um;
    }
};

/// Fills one cell's list, testing N candidates at a time. The 27 bins around it are nine runs of them.
template <int N> struct FillNeighborList {
    Bins bins;
    View<const std::uint32_t> keys;
    View<const std::int32_t> start, order;
    Candidates sorted;
    std::int32_t own;
    View<std::int32_t> count, entries;
    int width;
    std::uint64_t* shortfall;  ///< the complement of the longest list that did not fit

    VIVACE_INLINE void operator()(std::size_t place) const {
        using Integers = Batch<std::int32_t, N>;
        using Ticks = Batch<std::uint32_t, N>;
        const std::int32_t i = order[place];
        if (i >= own) return;
        const std::array<Ticks, 3> here{sorted.position[0][place], sorted.position[1][place],
                                        sorted.position[2][place]};
        const float range = sorted.range[place];
        const View<std::int32_t> list = entries + NeighborListView::first_entry(i, width);
        constexpr int room = N == 1 ? 1 : 128;
        std::array<std::int32_t, room + N> hits;
        int held = 0;
        int found = 0;
        const auto flush = [&] {
            for (int k = 0; k < held && found + k < width; ++k) list[(found + k) * NeighborListView::tile] = hits[k];
            found += held;
            held = 0;
        };
        const auto scan = [&](int first_bin, int end_bin) {
            for (std::int32_t k = start[first_bin], end = start[end_bin]; k < end; k += N) {
                const Lanes<N> at{static_cast<std::size_t>(k)};
                const auto dx = ticks_between(load(sorted.position[0], at), here[0]);
                const auto dy = ticks_between(load(sorted.position[1], at), here[1]);
                const auto dz = ticks_between(load(sorted.position[2], at), here[2]);
                const auto room_left =
                    square(load(sorted.range, at) + range) - multiply_add(dx, dx, multiply_add(dy, dy, dz * dz));
                if constexpr (N == 1) {
                    if (room_left.raw <= 0 || at.first == place) continue;
                    if (found < width) list[found * NeighborListView::tile] = order[k];
                    ++found;
                } else {
                    const Integers row = load(order, at);
                    const Integers lane = batch_of<std::int32_t, N>([](int n) { return n; });
                    const auto near = (room_left > 0) & (lane < end - k) & (row != i);
                    held += store_packed(near, View<std::int32_t>(hits.data() + held), row);
                    if (held >= room) flush();
                }
            }
        };
        const Int3& period = bins.period;
        const Int3 bin = Box{{}, period}.voxel(keys[i]);
        const auto beside = [&](int axis, int by) {
            const int at = bin[axis] + by;
            return at < 0 ? period[axis] - 1 : at < period[axis] ? at : 0;
        };
        for (int c = period[2] == 1 ? 1 : -1; c <= 1; ++c) {
            for (int b = -1; b <= 1; ++b) {
                const int row = period[0] * (beside(1, b) + period[1] * beside(2, c));
                scan(row + std::max(bin[0] - 1, 0), row + std::min(bin[0] + 2, period[0]));
                if (bin[0] > 0 && bin[0] < period[0] - 1) continue;
                const int across = row + beside(0, bin[0] == 0 ? -1 : 1);
                scan(across, across + 1);
            }
        }
        if constexpr (N > 1) flush();
        count[i] = found;
        if (found > width) atomic_min(*shortfall, ~static_cast<std::uint64_t>(found));
    }
};

}  // namespace vivace::agents
