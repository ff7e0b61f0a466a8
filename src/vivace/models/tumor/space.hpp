#pragma once

#include <string_view>

#include "vivace/core/error.hpp"
#include "vivace/numerics/multigrid.hpp"

namespace vivace::tumor {

/// A grid, and the solver on it.
template <class Real> struct Space : Grid<Real> {
    explicit Space(Grid<Real> grid) : Grid<Real>(std::move(grid)), multigrid(*this) {}
    Space(const Space&) = delete;
    Space& operator=(const Space&) = delete;

    Multigrid<Real> multigrid;
    std::int64_t cycles = 0;

    template <class Problem> void solve(std::string_view name, const Problem& problem, const Stopping& stopping) {
        const Convergence result = multigrid.solve(problem, stopping);
        cycles += result.cycles;
        if (!result.failed) return;
        throw NumericalError("the solve for {} did not converge: the residual is {:.2g} after {} cycles", name,
                             result.residual, result.cycles);
    }
};

}  // namespace vivace::tumor
