#pragma once

// The cells at the start. Each is a pure function of the seed and of its site's number, so every rank makes its own.

#include "vivace/models/agents/domain/decomposition.hpp"

namespace vivace::agents {

struct ListedCell {
    Vec3 x;
    int type;
    double volume;  ///< or 0 for the type's
};

/// One [[cells]] table.
struct Sites {
    enum class Shape { lattice, lattice_ball, random_box, random_ball, list };
    Shape shape;
    std::uint64_t first_id, count;
    int type;
    double volume;
    Vec3 center, half;  ///< of a box; a ball's radius is half[0]
    Int3 lattice;
    double spacing, jitter;
    bool residues;

    View<const ListedCell> listed;
    /// A file's values of behaviors, by cell and then by column; NaN keeps the type's.
    View<const double> values;
    View<const int> behaviors;
    int behavior_count;

    /// The k-th of some sites that are spread over all of them, and not in step with a lattice's rows.
    std::uint64_t sample(std::uint64_t k, std::uint64_t samples) const {
        return samples == count ? k : CellRandom{0, k, 0}.bits(Purpose::placement)[0] % count;
    }

    /// Returns whether the site holds a cell.
    VIVACE_INLINE bool cell_at(std::uint64_t site, const Space& space, std::uint64_t seed, ListedCell& cell) const {
        const CellRandom random{seed, first_id + site, 0};
        Vec3 offset{};
        if (shape == Shape::random_box) {
            const Vec3 u = random.in_cube(Purpose::placement, space.dimensions);
            offset = {u[0] * half[0], u[1] * half[1], u[2] * half[2]};
        } else if (shape == Shape::random_ball) {
            std::uint32_t draw = 0;
            do {
                offset = random.in_cube(Purpose::placement, space.dimensions, draw++);
            } while (norm(offset) > 1);
            offset = half[0] * offset;
        } else if (shape != Shape::list) {
            const Int3 p = Box{{}, lattice}.voxel(site);
            for (int axis = 0; axis < 3; ++axis) offset[axis] = spacing * (p[axis] - (lattice[axis] - 1) / 2.0);
            if (shape == Shape::lattice_ball && norm(offset) > half[0] * (1 + 1e-12)) return false;
            const auto residue = [m = site % 1009](int a, int b) {
                return static_cast<double>((a * m * m + b * m) % 1009) / 504 - 1;
            };
            if (jitter > 0) {
                offset = offset + jitter * (residues ? Vec3{residue(7, 389), residue(11, 601), residue(13, 853)}
                                                     : random.in_cube(Purpose::placement, space.dimensions));
            }
        }
        cell = shape == Shape::list ? listed[site] : ListedCell{center + offset, type, volume};
        if (space.dimensions == 2) cell.x[2] = (space.low[2] + space.high[2]) / 2;
        cell.x = space.wrapped(cell.x);
        return true;
    }
};

/// Counts this rank's cells, or, given a cursor, makes them.
struct PlaceCells {
    TissueView tissue;
    Sites sites;
    BoxMap decomposition;
    int rank;
    std::int64_t* next_row;

    VIVACE_INLINE std::int64_t operator()(std::size_t site) const {
        ListedCell cell{};
        if (!sites.cell_at(site, tissue.space, tissue.seed, cell) || decomposition.owner(cell.x) != rank) return 0;
        if (next_row == nullptr) return 1;
        const CellViews& cells = tissue.cells;
        const std::size_t i = atomic_add(*next_row, 1);
        const CellType& type = tissue.biology.types[cell.type];
        cells.id[i] = sites.first_id + site;
        cells.put(i, cell.x);
        tissue.set_type(i, cell.type, true);
        cells.size_as(i, type, cell.volume > 0 ? cell.volume / type.volume() : 1);
        for (int k = 0; k < sites.behavior_count; ++k) {
            const double value = sites.values[site * sites.behavior_count + k];
            if (!std::isnan(value)) cells.behaviors[tissue.biology.column[sites.behaviors[k]]][i] = value;
        }
        return 1;
    }
};

/// Fits the cells of another run, from row `first` on, to this case. Those before it move their ids out of the way.
/// Counts the cells that lie well beyond its walls.
struct FitStoredCells {
    TissueView tissue;
    std::size_t first;
    std::uint64_t id_shift;
    double clock_ratio;

    VIVACE_INLINE std::int64_t operator()(std::size_t i) const {
        if (i < first) {
            tissue.cells.id[i] += id_shift;
            return 0;
        }
        const bool is_stray = tissue.space.shuts_out(tissue.cells.at(i));
        fit(i);
        return is_stray ? 1 : 0;
    }

    VIVACE_INLINE void fit(std::size_t i) const {
        const CellViews& cells = tissue.cells;
        const Status status = cells.status_of(i);
        const auto clock = static_cast<std::uint32_t>(std::llrint(cells.clock[i] * clock_ratio));
        const double goal = cells.goal[i];
        tissue.set_type(i, status.type(), true);
        cells.put(i, tissue.space.wrapped(cells.at(i)));
        if (!status.is_dead() && status.phase() >= tissue.type_of(i).phases) return;
        cells.status[i] = Status::of(status.type(), status.phase()).word;
        cells.clock[i] = clock;
        cells.goal[i] = goal;
        if (status.is_dead()) tissue.stop_exchange(i);
    }
};

}  // namespace vivace::agents
