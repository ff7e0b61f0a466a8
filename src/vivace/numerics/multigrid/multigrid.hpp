#pragma once

// Geometric multigrid on cell-centered grids of any size: V(2,2) cycles with red-black smoothing, restriction by
// the mean and constant prolongation, down to a single voxel. The levels depend on the global grid alone and the
// only reductions are maxima, so a solve has the same bits on any device and any number of ranks.
// Cycles run in single precision; a solve in double precision applies them to its residual, round after round.

#include <optional>

#include "vivace/numerics/grid/grid.hpp"

namespace vivace {

/// For each axis, whether the unknown is fixed on the low and on the high wall. Nothing crosses the other walls.
using Walls = std::array<std::array<bool, 2>, 3>;

/// -div(k grad u) + a u = f. A null view counts as 0, or as 1 for `faces`.
template <class Real> struct ScalarProblem {
    View<Real> unknown;
    View<const Real> source;
    View<const Real> absorption = {};
    std::array<double, 3> conductivity{1, 1, 1};  ///< k along each axis
    std::array<View<const Real>, 3> faces = {};   ///< a factor of k on every face, those on the walls too
    Walls fixed = {};
    double wall_value = 0;
};

/// One linearly implicit Cahn-Hilliard step, in a closed box:
///     change - div(mobility grad potential) = 0
///     potential - stabilizer change + stiffness lap change = source
template <class Real> struct PhaseProblem {
    View<Real> change, potential;
    View<const Real> source;
    std::array<View<const Real>, 3> mobility;  ///< on every face; it may be zero
    double stabilizer = 0, stiffness = 0;
};

/// When a solve ends.
struct Stopping {
    int cycles = 60;
    /// With a tolerance, it ends once the largest residual has fallen to that share of the source or of the first
    /// residual, or to the level of rounding errors. Without one it runs all its cycles, and in single
    /// precision never waits for the device.
    std::optional<double> tolerance = {};
    bool full_start = false;  ///< the first cycle is a full-multigrid one: for a poor first guess
    bool light = false;       ///< one sweep each way on the finest level, not two: for a very good one
};

struct Convergence {
    int cycles = 0;
    double residual = 0;  ///< relative; known only with a tolerance
    bool failed = false;
};

namespace multigrid {
class Levels;
}

/// The levels under one grid, for any number of problems. Defined for float and double.
template <class Real> class Multigrid {
public:
    explicit Multigrid(Grid<Real>& grid);

    /// These improve the unknowns in place. Collective.
    Convergence solve(const ScalarProblem<Real>& problem, const Stopping& stopping);
    Convergence solve(const PhaseProblem<Real>& problem, const Stopping& stopping);

private:
    Grid<Real>* grid_;
    std::shared_ptr<multigrid::Levels> levels_;
};

}  // namespace vivace
