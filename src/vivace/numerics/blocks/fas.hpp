#pragma once

// Multigrid across the levels of a block-refined grid, by the full approximation scheme: under a finer block, a
// level's source is its own operator on the mean of the solution, plus the mean of the residual. The cycles and the
// problems are those of multigrid.hpp, which takes over below level 0.

#include "vivace/numerics/blocks/grid.hpp"
#include "vivace/numerics/multigrid/multigrid.hpp"

namespace vivace {

/// Defined for float and double.
template <class Real> class Fas {
public:
    explicit Fas(BlockGrid<Real>& grid);
    Fas(const Fas&) = delete;
    Fas& operator=(const Fas&) = delete;

    /// These improve the unknowns in place. Coefficients on faces must come from BlockGrid::on_faces. Collective.
    Convergence solve(const ScalarProblem<Real>& problem, const Stopping& stopping);
    Convergence solve(const PhaseProblem<Real>& problem, const Stopping& stopping);

private:
    /// Level 0 as a uniform grid, on the root.
    struct Base {
        explicit Base(const BlockGrid<Real>& blocks);
        Grid<Real> grid;
        Multigrid<Real> multigrid;
        Route in, out;
        std::array<Route, 3> faces_in;
    };
    template <int K> class Solve;

    BlockGrid<Real>& grid_;
    std::optional<Base> base_;
};

}  // namespace vivace
