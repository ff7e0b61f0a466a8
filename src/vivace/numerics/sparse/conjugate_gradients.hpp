#pragma once

#include <cmath>

namespace vivace {

/// The vectors of one solve, as handles that the system understands.
template <class Vector> struct CgVectors {
    Vector solution;        ///< x: the first guess, and then the result
    Vector residual;        ///< r, which must be b - A x at the start
    Vector direction;       ///< d, which must be zero at the start
    Vector response;        ///< q, likewise
    Vector preconditioned;  ///< z
};

/// The residual is measured by its largest magnitude.
struct CgLimits {
    double first_residual, final_residual;
    int most_iterations;
};

struct CgOutcome {
    int iterations;
    bool converged;
};

/// Solves A x = b, where A is symmetric and positive definite, by flexible conjugate gradients (Notay 2000):
///
///     z = M r      d <- z + (z . q / c) d      q = -A d      c = -d . q
///     a = d . r / c      x <- x + a d      r <- r + a q
///
/// Each direction is made conjugate to the last explicitly, so the preconditioner M need not be quite symmetric.
///
/// It needs no matrix. The system does all the work on vectors, on any device and over any ranks:
///
///     void precondition(Vector r, Vector z);
///     void respond(Vector d, Vector q);  // q = -A d
///     void combine(Vector target, double keep, Vector other, double weight);  // keep x target + weight x other
///     double dot(Vector a, Vector b, double size);  // `size` is the residual's, by which an exact sum can scale
///     double largest(Vector r);
template <class System, class Vector>
CgOutcome conjugate_gradients(System& system, const CgVectors<Vector>& vectors, const CgLimits& limits) {
    const auto& [x, r, d, q, z] = vectors;
    double curvature = 1;
    int iterations = 0;
    for (double size = limits.first_residual; size > limits.final_residual; ++iterations) {
        if (iterations == limits.most_iterations || !std::isfinite(size))
            return {.iterations = iterations, .converged = false};
        system.precondition(r, z);
        system.combine(d, system.dot(z, q, size) / curvature, z, 1);
        system.respond(d, q);
        curvature = -system.dot(d, q, size);
        const double length = system.dot(d, r, size) / curvature;
        system.combine(x, 1, d, length);
        system.combine(r, 1, q, length);
        size = system.largest(r);
    }
    return {.iterations = iterations, .converged = true};
}

}  // namespace vivace
