#include "vivace/numerics/fitting/least_squares.hpp"

#include <numeric>

#include "vivace/numerics/eigen.hpp"

namespace vivace {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

double dot(const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// J^T J
MatrixXd curvature_of(const Columns& columns) {
    MatrixXd curvature(columns.size(), columns.size());
    for (Index i = 0; i < curvature.rows(); ++i) {
        for (Index j = 0; j <= i; ++j) curvature(i, j) = curvature(j, i) = dot(columns[i], columns[j]);
    }
    return curvature;
}

/// The damped Gauss-Newton step. A parameter that it would carry through a bound stops there, and the others are
/// solved for again.
CubePoint bounded_step(const CubePoint& from, const MatrixXd& curvature, const VectorXd& gradient, double damping) {
    MatrixXd damped = curvature;
    damped.diagonal().array() += damping * (curvature.diagonal().array() + 1e-6 * curvature.diagonal().maxCoeff());
    VectorXd right = -gradient;
    CubePoint to = from;
    std::vector<bool> held(from.size());
    const auto hold = [&](Index d, double bound) {
        held[d] = true;
        to[d] = bound;
        right -= (bound - from[d]) * damped.col(d);
        damped.row(d).setZero();
        damped.col(d).setZero();
        damped(d, d) = 1;
    };
    for (Index d = 0; d < gradient.size(); ++d) {
        if (gradient[d] > 0 ? from[d] <= 0 : from[d] >= 1) hold(d, from[d]);
    }
    for (;;) {
        const VectorXd step = damped.ldlt().solve(right);
        Index first_out = -1;
        double reach = 1;
        for (Index d = 0; d < step.size(); ++d) {
            if (held[d]) continue;
            to[d] = std::clamp(from[d] + step[d], 0.0, 1.0);
            if (to[d] == from[d] + step[d] || !((to[d] - from[d]) / step[d] < reach)) continue;
            reach = (to[d] - from[d]) / step[d];
            first_out = d;
        }
        if (first_out < 0) return step.allFinite() ? to : from;
        hold(first_out, to[first_out]);
    }
}

Columns differences(const Residuals& residuals, const CubePoint& point, const std::vector<double>& here, double step) {
    Columns columns;
    for (const CubePoint& moved : difference_points(point, step)) {
        const std::size_t d = columns.size();
        std::vector<double>& column = columns.emplace_back(residuals(moved, point));
        for (std::size_t i = 0; i < here.size(); ++i) column[i] = (column[i] - here[i]) / (moved[d] - point[d]);
    }
    return columns;
}

}  // namespace

double sum_of_squares(const std::vector<double>& residuals) { return dot(residuals, residuals); }

std::vector<CubePoint> difference_points(const CubePoint& point, double step) {
    std::vector<CubePoint> points(point.size(), point);
    for (std::size_t d = 0; d < point.size(); ++d) points[d][d] += point[d] + step <= 1 ? step : -step;
    return points;
}

Columns jacobian(const Residuals& residuals, const CubePoint& point, double step) {
    return differences(residuals, point, residuals(point, point), step);
}

Minimum levenberg_marquardt(const Residuals& residuals, CubePoint start, const LevenbergMarquardtOptions& options) {
    std::vector<double> here = residuals(start, start);
    Minimum best{std::move(start), sum_of_squares(here)};
    if (!std::isfinite(best.value)) return {best.point};
    double damping = 1e-3;
    for (int iteration = 0; iteration < options.iterations && !best.point.empty(); ++iteration) {
        const Columns columns = differences(residuals, best.point, here, options.step);
        const MatrixXd curvature = curvature_of(columns);
        VectorXd gradient(columns.size());
        for (Index d = 0; d < gradient.size(); ++d) gradient[d] = dot(columns[d], here);

        const double before = best.value;
        for (; damping < 1e8 && best.value == before; damping *= 4) {
            CubePoint trial = bounded_step(best.point, curvature, gradient, damping);
            std::vector<double> there = residuals(trial, trial);
            if (const double value = sum_of_squares(there); value < before) {
                best = {std::move(trial), value};
                here = std::move(there);
            }
        }
        damping = std::max(damping / 20, 1e-10);
        if (before - best.value <= options.tolerance * before) break;
    }
    return best;
}

Columns covariance(const Columns& of_residuals, const Columns& of_quantities) {
    MatrixXd information = curvature_of(of_residuals);
    information.diagonal().array() += 1e-6 + 1e-14 * information.diagonal().array();
    const auto factors = information.ldlt();
    Columns gradients(of_quantities.empty() ? 0 : of_quantities[0].size());
    for (std::size_t q = 0; q < gradients.size(); ++q) {
        for (const auto& column : of_quantities) gradients[q].push_back(column[q]);
    }
    Columns result;
    for (const auto& gradient : gradients) {
        const VectorXd solved = factors.solve(VectorXd(VectorXd::Map(gradient.data(), std::ssize(gradient))));
        auto& column = result.emplace_back();
        for (const auto& other : gradients) column.push_back(dot(other, {solved.begin(), solved.end()}));
    }
    return result;
}

}  // namespace vivace
