#pragma once

#include <optional>

#include "vivace/numerics/multigrid/multigrid.hpp"
#include "vivace/numerics/multigrid/stencil.hpp"

namespace vivace::multigrid {

/// A grid and its coarser ones, down to a single voxel.
class Levels {
public:
    struct Coarse {
        Grid<float> grid;
        Box filled;  ///< the voxels whose children are this rank's
        /// On the first level that is too small to share out: every rank gets all of it, and none waits below it.
        std::optional<BoxExchange<float>> gather;
    };

    /// It borrows its fields from this grid, or from a copy in single precision.
    explicit Levels(Grid<float>& grid);
    explicit Levels(const Grid<double>& grid);

    int last() const { return static_cast<int>(coarser_.size()); }
    Grid<float>& grid(int level) { return level == 0 ? *finest_ : coarse(level).grid; }
    Coarse& coarse(int level) { return coarser_[level - 1]; }

private:
    void add_coarser();

    std::unique_ptr<Grid<float>> copy_;
    Grid<float>* finest_;
    std::vector<Coarse> coarser_;
};

/// What is the same on every level of a problem.
struct Medium {
    std::array<double, 3> conductivity{1, 1, 1};
    Walls fixed = {};

    /// Gives the equations what depends on their grid.
    template <class Real, int K> void place(Equations<Real, K>& equations, const Grid<Real>& grid) const {
        equations.voxels = Children<Real>::in(grid);
        for (int axis = 0; axis < 3; ++axis) {
            const double regular = conductivity[axis] / square(grid.spacing());
            const double last = grid.last_width(axis);
            const double first = grid.layout().cells[axis] == 1 ? last : 1;
            const double into_last = 2 * regular / (1 + last);
            equations.couplings[axis] = {Real(regular), Real(fixed[axis][0] ? 2 * regular / square(first) : 0),
                                         Real(into_last), Real(into_last / last),
                                         Real(fixed[axis][1] ? 2 * regular / square(last) : 0)};
        }
    }
};

}  // namespace vivace::multigrid
