#pragma once

#include <functional>
#include <span>
#include <vector>

#include "vivace/numerics/random_stream.hpp"
#include "vivace/numerics/unit_cube.hpp"

namespace vivace {

/// The 95% point of chi-square with one degree of freedom.
inline constexpr double chi_square_95 = 3.841458820694124;

struct Interval {
    double low = 0, high = 0;
};

struct Moments {
    double mean = 0, sd = 0;
};

double sum_of(std::span<const double> values);

/// With n - 1 in the variance; the sd of a single value is NaN.
Moments moments_of(std::span<const double> values);

/// A mean over replicas. What too few of them leave unknown is NaN.
struct ReplicaMean {
    double mean, sd;
    int count;
    double margin;  ///< half the width of the mean's 95% confidence interval
};

/// Values that are NaN are left out.
ReplicaMean replica_mean(std::vector<double> values);

/// The 97.5% point of Student's t.
double student_975(double freedom);

/// By linear interpolation between the sorted values, of which there must be some.
double quantile_of(std::vector<double> values, double p);

/// From the 2.5th to the 97.5th percentile.
Interval central_95(const std::vector<double>& values);

/// Deals `count` items to classes in proportion to their weights.
std::vector<double> draw_multinomial(double count, std::span<const double> weights, RandomStream& random);

/// Where a profile first climbs to `rise` on the way from `estimate` to `bound`, or the bound if it never does.
/// `profile(x)` is the least misfit with the parameter held at x, less the least of all. It is called outward from
/// the estimate, beginning at the distance `first_step`, so that each fit can start from a near one.
double profile_limit(const std::function<double(double)>& profile, double estimate, double bound, double first_step,
                     double rise);

}  // namespace vivace
