#pragma once

// The cells that a case places. Each is a pure function of the seed and of its site's number, so every rank makes its
// own.

#include "vivace/models/agents/state/tissue_view.hpp"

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
        const CellRandom random{.seed = seed, .id = first_id + site, .step = 0};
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
                offset += jitter * (residues ? Vec3{residue(7, 389), residue(11, 601), residue(13, 853)}
                                             : random.in_cube(Purpose::placement, space.dimensions));
            }
        }
        cell = shape == Shape::list ? listed[site] : ListedCell{center + offset, type, volume};
        if (space.dimensions == 2) cell.x[2] = (space.low[2] + space.high[2]) / 2;
        cell.x = space.wrapped(cell.x);
        return true;
    }
};

}  // namespace vivace::agents
