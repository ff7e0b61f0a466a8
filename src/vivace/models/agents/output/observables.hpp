#pragma once

// What is measured of a tissue. All sums are integers, so the numbers are the same on any device and ranks.

#include "vivace/core/exact_sum.hpp"
#include "vivace/models/agents/state/cells.hpp"

namespace vivace::agents {

class Tissue;

/// Cells in shells around their centroid.
struct Profile {
    enum Count { all, arrested, dead, necrotic, counts };
    static constexpr int shells = 64;
    double width = 0;
    std::vector<std::array<double, counts>> cells;  ///< by shell; arrested ones include the dead
    std::vector<std::vector<double>> levels;        ///< by substance and shell: the mean at the cells

    /// Up to where at least half the cells are of a kind.
    double core_radius(Count kind) const;
};

struct Observables {
    /// A number of the results, such as {"substances", "oxygen", "min"}.
    struct Reading {
        std::vector<std::string> path;
        double value;
        bool is_count;
    };
    std::vector<Reading> readings;
    Vec3 centroid{};
    Profile profile;
};

/// Collective.
Observables measure_observables(Tissue& tissue);

struct CellSums {
    std::array<ExactSum, 3> position;
    ExactSum volume, pressure;
    VIVACE_INLINE CellSums& operator+=(const CellSums& other) {
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) position[axis] += other.position[axis];
        volume += other.volume;
        pressure += other.pressure;
        return *this;
    }
};

/// The cells of one type, or all.
struct Selection {
    static constexpr int all = -1;
    int type;
    VIVACE_INLINE bool holds(Status status) const { return type == all || status.type() == type; }
};

struct SumCells {
    CellViews cells;
    Selection selection;
    VIVACE_INLINE CellSums operator()(std::size_t i) const {
        if (!selection.holds(cells.status_of(i))) return {};
        const Vec3 x = cells.at(i);
        return {
            {ExactSum(x[0]), ExactSum(x[1]), ExactSum(x[2])}, ExactSum(cells.volume(i)), ExactSum(cells.pressure[i])};
    }
};

struct Spread {
    ExactSum squares;
    Extent distance;
    VIVACE_INLINE Spread& operator+=(const Spread& other) {
        squares += other.squares;
        distance += other.distance;
        return *this;
    }
};

struct SumSpread {
    CellViews cells;
    Selection selection;
    Vec3 centroid;
    VIVACE_INLINE Spread operator()(std::size_t i) const {
        if (!selection.holds(cells.status_of(i))) return {};
        const double distance = norm(cells.at(i) - centroid);
        return {ExactSum(square(distance)), {distance, distance}};
    }
};

struct CountCells {
    TissueView tissue;
    Selection selection;
    Vec3 centroid;
    double per_shell;
    View<const double> level_units;
    View<std::int64_t> by_phase, by_shell;

    /// It waits in its first phase, and leaves that at under a tenth of the best rate that its rules allow.
    VIVACE_INLINE bool is_arrested(std::size_t i, Status status) const {
        const CellType& type = tissue.type_of(i);
        if (type.phases == 0 || status.phase() > 0) return false;
        double best = tissue.biology.base_of(status.type(), behavior::phase_exit);
        for (int r = type.first_response; r < type.end_response; ++r) {
            const Response& response = tissue.biology.responses[r];
            if (response.behavior == behavior::phase_exit) best = std::max(best, response.highest);
        }
        return tissue.behavior(i, behavior::phase_exit) < best / 10;
    }

    VIVACE_INLINE void operator()(std::size_t i) const {
        const Status status = tissue.cells.status_of(i);
        if (!selection.holds(status)) return;
        atomic_add(by_phase[status.type() * phase_count + status.phase()], 1);
        const Vec3 x = tissue.cells.at(i);
        const int substances = tissue.biology.number.substances;
        const int shell = std::min(static_cast<int>(norm(x - centroid) * per_shell), Profile::shells - 1);
        const View<std::int64_t> row = by_shell + shell * (Profile::counts + substances);
        atomic_add(row[Profile::all], 1);
        if (status.is_dead() || (tissue.step > 0 && is_arrested(i, status))) atomic_add(row[Profile::arrested], 1);
        if (status.is_dead()) atomic_add(row[Profile::dead], 1);
        if (status.is_necrotic()) atomic_add(row[Profile::necrotic], 1);
        for (int s = 0; s < substances; ++s)
            atomic_add(row[Profile::counts + s],
                       static_cast<std::int64_t>(tissue.fields[s].at(tissue.space.voxel_at(x)) * level_units[s]));
    }
};

/// The cells that a plane across z cuts, or a share of them.
struct FindSection {
    CellViews cells;
    double z, least_depth;  ///< a cell within this distance counts as cut
    double share;
    Appender<std::int32_t> rows;
    VIVACE_INLINE void operator()(std::size_t i) const {
        if (std::fabs(cells.position[2][i] - z) >= std::max(double{cells.radius[i]}, least_depth)) return;
        if (share >= 1 || CellRandom{0, cells.id[i], 0}.happens(share, Purpose::placement))
            rows.add(static_cast<std::int32_t>(i));
    }
};

}  // namespace vivace::agents
