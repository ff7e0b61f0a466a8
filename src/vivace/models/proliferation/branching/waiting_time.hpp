#pragma once

// The distribution that a Law describes.

#include "vivace/models/proliferation/branching/population_model.hpp"
#include "vivace/numerics/arrays.hpp"
#include "vivace/numerics/statistics.hpp"

namespace vivace::proliferation {

/// The mean and sd of the logarithm of a log-normal time.
Moments log_moments(const Law& law);

/// The true mean and sd, which for a normal law differ from its parameters.
Moments true_moments(const Law& law);

/// Times outside this have a probability below 1e-10.
Interval support(const Law& law);

double quantile(const Law& law, double p);

/// The CDF at origin + step, origin + 2 step, ...
std::vector<double> cdf_on_grid(const Law& law, double step, std::size_t count, double origin = 0);

/// The chance of waiting longer than `time`.
double survival(const Law& law, double time);

/// A law as masses at the multiples of a step, which keep its total and its mean exactly.
struct Masses {
    Band fine;
    Band coarse;  ///< at the multiples of twice the step
};
Masses masses_on_grid(const Law& law, double step);

}  // namespace vivace::proliferation
