#pragma once

// The gamma distribution of unit scale.

namespace vivace {

double gamma_cdf(double shape, double x);
double gamma_density(double shape, double x);
double gamma_quantile(double shape, double p);

}  // namespace vivace
