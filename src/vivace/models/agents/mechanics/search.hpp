#pragma once

// Finding the lists of neighbor_list.hpp. The cell list's cubes are called bins here, and are at least as wide as the
// longest distance at which two of their cells are listed. Cells of very different sizes have bins of their own, as in
// the hierarchical grid of Ogarko and Luding (2012), so that a few giants do not widen those of all. Ours: bins are
// folded where they are sparse.

#include "vivace/models/agents/mechanics/neighbor_list.hpp"

namespace vivace::agents {

/// The lowest and highest position, range and radius of some cells, the sum of their ranges, and their number.
struct CellExtents {
    std::array<Extent, 3> position;
    Extent range, radius;
    double range_sum = 0;
    std::int64_t cells = 0;

    VIVACE_INLINE CellExtents& operator+=(const CellExtents& other) {
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) position[axis] += other.position[axis];
        range += other.range;
        radius += other.radius;
        range_sum += other.range_sum;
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
                .range_sum = range,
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

    /// Calls `scan(first, end)` for the bins around one. These 27 are nine runs, or more where they wrap around.
    template <class Scan> VIVACE_INLINE void around(std::uint32_t number, const Scan& scan) const {
        const Int3 bin = Box{{}, period}.voxel(number);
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
    }
};

/// The cells whose range is at most some length, and above that of the class before.
struct SizeClass {
    float range;
    Bins bins;
    std::uint32_t first_key;  ///< that of its first bin, among those of all classes
    int width;                ///< the room of a member's list; it is no less than in the class before
};

struct SizeClasses {
    static constexpr int most = 4;
    View<const SizeClass> all;
    int count;
    RangeRule rule;
    std::uint32_t no_key;  ///< one past the last

    VIVACE_INLINE int of(const TissueView& tissue, std::size_t i) const {
        int size = 0;
        while (size + 1 < count && rule.of(tissue, i) > all[size].range) ++size;
        return size;
    }
};

struct FindBins {
    TissueView tissue;
    SizeClasses classes;
    View<std::uint32_t> keys;

    VIVACE_INLINE void operator()(std::size_t i) const {
        const SizeClass& own = classes.all[classes.of(tissue, i)];
        const std::uint32_t bin = own.bins.at(tissue.cells.at(i));
        const bool is_in_bin = bin < own.bins.count() && !tissue.cells.status_of(i).has(Status::gone);
        keys[i] = is_in_bin ? own.first_key + bin : classes.no_key;
    }
};

/// The room that a tile's lists need: that of its largest cell.
struct FindRooms {
    TissueView tissue;
    SizeClasses classes;
    std::size_t cells;
    View<std::int32_t> rooms;

    VIVACE_INLINE void operator()(std::size_t tile) const {
        int largest = 0;
        for (std::size_t i = tile * ListLayout::tile; i < (tile + 1) * ListLayout::tile && i < cells; ++i)
            largest = std::max(largest, classes.of(tissue, i));
        rooms[tile] = classes.all[largest].width;
    }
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

struct Search {
    View<const std::int32_t> start, order;  ///< of the bins
    Candidates sorted;
    std::int32_t own;  ///< the rows below this are no ghosts
    ListLayout layout;
    View<std::int32_t> count, entries;
    View<std::uint64_t> shortfall;  ///< for each class, the complement of the longest list that did not fit
};

/// Begins one cell's list with the cells of its own class, testing N candidates at a time.
template <int N> struct FillNeighborList : Search {
    SizeClass size;
    int number;  ///< of that class
    View<const std::uint32_t> keys;

    VIVACE_INLINE void operator()(std::size_t place) const {
        using Integers = Batch<std::int32_t, N>;
        using Ticks = Batch<std::uint32_t, N>;
        const std::int32_t i = order[place];
        if (i >= own || keys[i] - size.first_key >= size.bins.count()) return;
        const std::array<Ticks, 3> here{sorted.position[0][place], sorted.position[1][place],
                                        sorted.position[2][place]};
        const float range = sorted.range[place];
        const View<std::int32_t> list = entries + layout.first_entry(i);
        const int width = size.width;
        constexpr int room = N == 1 ? 1 : 128;
        std::array<std::int32_t, room + N> hits;
        int held = 0;
        int found = 0;
        const auto flush = [&] {
            for (int k = 0; k < held && found + k < width; ++k) list[(found + k) * ListLayout::tile] = hits[k];
            found += held;
            held = 0;
        };
        const auto scan = [&](int first_bin, int end_bin) {
            for (std::int32_t k = start[size.first_key + first_bin], end = start[size.first_key + end_bin]; k < end;
                 k += N) {
                const Lanes<N> at{static_cast<std::size_t>(k)};
                const auto dx = ticks_between(load(sorted.position[0], at), here[0]);
                const auto dy = ticks_between(load(sorted.position[1], at), here[1]);
                const auto dz = ticks_between(load(sorted.position[2], at), here[2]);
                const auto room_left =
                    square(load(sorted.range, at) + range) - multiply_add(dx, dx, multiply_add(dy, dy, dz * dz));
                if constexpr (N == 1) {
                    if (room_left.raw <= 0 || at.first == place) continue;
                    if (found < width) list[found * ListLayout::tile] = order[k];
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
        size.bins.around(keys[i] - size.first_key, scan);
        if constexpr (N > 1) flush();
        count[i] = found;
        if (found > width) atomic_min(shortfall[number], ~static_cast<std::uint64_t>(found));
    }
};

/// Finds a cell's neighbors in the classes above its own, and enters each pair in both lists. So no giant has to look
/// through thousands of small bins.
struct AddLargerNeighbors : Search {
    TissueView tissue;
    SizeClasses classes;
    View<const Body> bodies;
    float half_skin;

    VIVACE_INLINE void enter(std::int32_t i, int size, std::int32_t other) const {
        if (i >= own) return;
        const std::int32_t place = atomic_add(count[i], 1);
        if (place >= classes.all[size].width)
            return atomic_min(shortfall[size], ~static_cast<std::uint64_t>(place + 1));
        entries[layout.first_entry(i) + place * ListLayout::tile] = other;
    }

    VIVACE_INLINE void operator()(std::size_t row) const {
        const auto i = static_cast<std::int32_t>(row);
        const int size = classes.of(tissue, i);
        const Body body = bodies[i];
        const float range = (classes.rule.of(tissue, i) + half_skin) * ticks_per_um;
        for (int larger = size + 1; larger < classes.count; ++larger) {
            const SizeClass& other = classes.all[larger];
            const std::uint32_t bin = other.bins.at(tissue.cells.at(i));
            if (bin == other.bins.count()) continue;
            other.bins.around(bin, [&](int first_bin, int end_bin) {
                for (std::int32_t k = start[other.first_key + first_bin], end = start[other.first_key + end_bin];
                     k < end; ++k) {
                    float squared = 0;
                    VIVACE_UNROLL
                    for (int axis = 0; axis < 3; ++axis)
                        squared += square(ticks_between(sorted.position[axis][k], body.words[axis]));
                    if (squared >= square(sorted.range[k] + range)) continue;
                    enter(i, size, order[k]);
                    enter(order[k], larger, i);
                }
            });
        }
    }
};

}  // namespace vivace::agents
