#pragma once

#include "vivace/numerics/sparse/conjugate_gradients.hpp"
#include "vivace/numerics/sparse/smoothed_aggregation.hpp"

namespace vivace {

/// Solves A x = b for a symmetric positive definite A, by conjugate gradients with a multigrid preconditioner. The
/// result has the same bits on any device and threads. Its sums have a fixed point, so A's diagonal must lie between
/// about 1e-8 and 1e8.
class SparseSolver {
public:
    struct Solution {
        std::vector<double> x;
        CgOutcome outcome;
    };

    SparseSolver(SparseMatrix matrix, Device device) : device_(device), multigrid_(std::move(matrix), device) {}

    /// From zero, until the residual's largest magnitude is that share of b's.
    Solution solve(const std::vector<double>& b, double tolerance);

private:
    Device device_;
    SmoothedAggregation multigrid_;
};

}  // namespace vivace
