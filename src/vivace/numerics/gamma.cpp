#include "vivace/numerics/gamma.hpp"

#include <boost/math/special_functions/gamma.hpp>

namespace vivace {
namespace {

namespace policies = boost::math::policies;

// Long double would cost several times as much, and these are called from threads that must not throw.
constexpr policies::policy<policies::promote_double<false>, policies::domain_error<policies::ignore_error>,
                           policies::overflow_error<policies::ignore_error>,
                           policies::evaluation_error<policies::ignore_error>>
    policy;

}  // namespace

double gamma_cdf(double shape, double x) { return boost::math::gamma_p(shape, x, policy); }
double gamma_density(double shape, double x) { return boost::math::gamma_p_derivative(shape, x, policy); }
double gamma_quantile(double shape, double p) { return boost::math::gamma_p_inv(shape, p, policy); }

}  // namespace vivace
