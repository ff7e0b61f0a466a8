#include "vivace/numerics/gamma.hpp"

#include <boost/math/special_functions/gamma.hpp>

#include "vivace/core/math.hpp"

namespace vivace {
namespace {

namespace policies = boost::math::policies;

// Long double would cost several times as much, and these are called from threads that must not throw.
constexpr policies::policy<policies::promote_double<false>, policies::domain_error<policies::ignore_error>,
                           policies::overflow_error<policies::ignore_error>,
                           policies::evaluation_error<policies::ignore_error>>
    policy;

}  // namespace

Gamma::Gamma(double shape) : shape_(shape), log_factorial_(boost::math::lgamma(shape + 1, policy)) {}

Gamma::At Gamma::at(Doubles x) const {
    if (shape_ > 200) {  // where the series is long, and its first term loses digits
        const auto cdf = [&](double shape) {
            const auto lane = [&](int i) { return boost::math::gamma_p(shape, x[i], policy); };
            return Doubles::from(simd::generate<Doubles::Raw>(lane));
        };
        return {cdf(shape_), cdf(shape_ + 1)};
    }
    // The CDF is the sum of x^n exp(-x) / n! over n = shape, shape + 1, ...
    x = min(x, shape_ + 10 * std::sqrt(shape_) + 45);
    const Doubles first = math::exp(shape_ * math::log(x) - x - log_factorial_);
    Doubles term = 1;
    Doubles sum = 0;
    for (int n = 1; any(term > 1e-16 * sum); ++n) {
        term *= x * (1 / (shape_ + n));
        sum += term;
    }
    return {first + first * sum, first * sum};
}

double Gamma::quantile(double p) const { return boost::math::gamma_p_inv(shape_, p, policy); }

}  // namespace vivace
