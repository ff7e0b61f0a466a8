#pragma once

// Where the model lives: on a uniform grid or on blocks. The rest is written once, for any space.

#include <string_view>

#include "vivace/core/error.hpp"
#include "vivace/numerics/blocks/fas.hpp"
#include "vivace/numerics/grid/uniform_grid.hpp"

namespace vivace::tumor {

/// A grid, and the solver on it.
template <class AnyGrid, class Solver> class SolvedGrid : public AnyGrid {
public:
    explicit SolvedGrid(AnyGrid grid) : AnyGrid(std::move(grid)), solver_(*this) {}
    SolvedGrid(const SolvedGrid&) = delete;
    SolvedGrid& operator=(const SolvedGrid&) = delete;

    std::int64_t cycles = 0;

    template <class Problem> void solve(std::string_view name, const Problem& problem, const Stopping& stopping) {
        const Convergence result = solver_.solve(problem, stopping);
        cycles += result.cycles;
        if (!result.failed) return;
        throw NumericalError("the solve for {} did not converge: the residual is {:.2g} after {} cycles", name,
                             result.residual, result.cycles);
    }

private:
    Solver solver_;
};

template <class Real> using UniformSpace = SolvedGrid<UniformGrid<Real>, Multigrid<Real>>;
template <class Real> using BlockSpace = SolvedGrid<BlockGrid<Real>, Fas<Real>>;

/// Instantiates a class template for every space.
#define VIVACE_TUMOR_SPACES(Class)              \
    template class Class<UniformSpace<float>>;  \
    template class Class<UniformSpace<double>>; \
    template class Class<BlockSpace<float>>;    \
    template class Class<BlockSpace<double>>

/// Temporary fields of one grid, cut from the scratch fields of one that is as fine or finer. The solutes and the
/// elasticity so work in memory that the rest of a step needs anyway.
template <class Real> class Workspace {
public:
    template <class Space>
    Workspace(const Space& space, Space& lender)
        : borrow_([&lender] { return lender.scratch(); }), size_(space.field_size()) {}

    /// It holds anything, and lasts as long as the workspace.
    View<Real> take() {
        if (borrowed_.empty() || used_ + size_ > borrowed_.back().buffer().size()) {
            borrowed_.push_back(borrow_());
            used_ = 0;
        }
        constexpr std::size_t gap = Buffer<Real>::padding;
        return View<Real>(borrowed_.back()) + std::exchange(used_, used_ + (size_ / gap + 2) * gap);
    }

private:
    std::function<GridField<Real>()> borrow_;
    std::vector<GridField<Real>> borrowed_;
    std::size_t size_, used_ = 0;
};

}  // namespace vivace::tumor
