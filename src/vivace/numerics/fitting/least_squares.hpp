#pragma once

// Local refinement in the unit cube, and what the curvature there says of the uncertainty.

#include <functional>

#include "vivace/numerics/dense.hpp"
#include "vivace/numerics/unit_cube.hpp"

namespace vivace {

/// The residuals at `point`. While derivatives are taken, `anchor` is the point that they belong to: a model that
/// adapts its discretization should adapt it to the anchor, since a change of grid would spoil the differences.
using Residuals = std::function<std::vector<double>(const CubePoint& point, const CubePoint& anchor)>;

struct LevenbergMarquardtOptions {
    int iterations = 200;
    double tolerance = 1e-9;  ///< stop when a step gains less than this share of the sum
    double step = 1e-6;       ///< of the finite differences; larger for a model with noise
};

double sum_of_squares(const std::vector<double>& residuals);

/// Where the residuals are asked for to take derivatives at a point.
std::vector<CubePoint> difference_points(const CubePoint& point, double step);

/// The derivatives along each side of the cube, by differences that stay inside it.
Columns jacobian(const Residuals& residuals, const CubePoint& point, double step = LevenbergMarquardtOptions{}.step);

/// The nearest minimum of the sum of squares, by Levenberg-Marquardt. A parameter that presses on a bound rests
/// exactly on it.
Minimum levenberg_marquardt(const Residuals& residuals, CubePoint start, const LevenbergMarquardtOptions& options = {});

/// The covariance of some derived quantities, given the Jacobians of those and of residuals of unit variance.
/// A direction that the residuals do not see gets a standard deviation of a thousand sides of the cube.
Columns covariance(const Columns& of_residuals, const Columns& of_quantities);

}  // namespace vivace
