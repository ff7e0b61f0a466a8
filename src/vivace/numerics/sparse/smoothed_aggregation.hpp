#pragma once

#include "vivace/numerics/sparse/csr_matrix.hpp"

namespace vivace {

/// Algebraic multigrid by smoothed aggregation (Vanek, Mandel and Brezina 1996), for a symmetric positive definite A
/// that nearly annihilates the constants, as a Laplacian does.
///
/// Each level gathers strongly coupled rows into aggregates. With T_ij = 1 where row i is in aggregate j,
///
///     P = (I - S A) T      A_coarse = P' A P      S_ii = (4/3) / sum_j |A_ij|
///
/// S is also the smoother: damped l1-Jacobi (Baker, Falgout, Kolev and Yang 2011), which converges on any mesh without
/// an estimate of an eigenvalue. The levels are built on the host's threads, and cycles run on the device.
class SmoothedAggregation {
public:
    SmoothedAggregation(SparseMatrix matrix, Device device);

    const CsrMatrix& matrix() const { return levels_.front().matrix; }

    /// An approximation to A^-1 b: one V-cycle from zero, with a sweep before and after each coarse correction.
    void cycle(View<const double> b, View<double> x) { cycle_from(0, b, x); }

private:
    struct Level {
        CsrMatrix matrix;
        Buffer<double> step, guess;
        // Toward the next level, if there is one:
        CsrMatrix prolongation = {}, restriction = {};
        Buffer<double> coarse_residual = {}, coarse_correction = {};
    };

    void cycle_from(std::size_t depth, View<const double> b, View<double> x);

    Device device_;
    std::vector<Level> levels_;
};

}  // namespace vivace
