#include "vivace/numerics/sparse/sparse_solver.hpp"

namespace vivace {
namespace {

/// What conjugate_gradients() asks for.
struct SparseSystem {
    using Vector = View<double>;
    Device device;
    std::size_t rows;
    SmoothedAggregation& multigrid;

    void precondition(Vector r, Vector z) const { multigrid.cycle(r, z); }
    void respond(Vector d, Vector q) const {
        for_each(device, rows, SparseProduct{.matrix = multigrid.matrix().view(), .x = d, .weight = -1, .result = q});
    }
    void combine(Vector target, double keep, Vector other, double weight) const {
        for_each(device, rows, CombineVectors{.target = target, .keep = keep, .other = other, .weight = weight});
    }
    double dot(Vector a, Vector b, double size) const {
        return reduce(device, rows, DotProduct{.a = a, .b = b, .scale = 1 / size}).value() * square(size);
    }
    double largest(Vector r) const { return std::max(reduce(device, rows, LargestMagnitude{r}).high, 0.0); }
};

}  // namespace

SparseSolver::Solution SparseSolver::solve(const std::vector<double>& b, double tolerance) {
    constexpr int most_iterations = 2000;
    const SparseSystem system{.device = device_, .rows = b.size(), .multigrid = multigrid_};
    Buffer<double> residual(device_, b);
    Buffer<double> solution(device_, b.size());
    Buffer<double> direction(device_, b.size());
    Buffer<double> response(device_, b.size());
    Buffer<double> preconditioned(device_, b.size());
    const CgVectors<View<double>> vectors{.solution = solution.view(),
                                          .residual = residual.view(),
                                          .direction = direction.view(),
                                          .response = response.view(),
                                          .preconditioned = preconditioned.view()};
    const double load = system.largest(residual.view());
    CgOutcome outcome = conjugate_gradients(
        system, vectors,
        {.first_residual = load, .final_residual = tolerance * load, .most_iterations = most_iterations});
    outcome.converged = outcome.converged && std::isfinite(load);
    return {.x = solution.download(), .outcome = outcome};
}

}  // namespace vivace
