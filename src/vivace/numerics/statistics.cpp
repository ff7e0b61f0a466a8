#include "vivace/numerics/statistics.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <boost/random/binomial_distribution.hpp>
#include <numeric>

namespace vivace {

double sum_of(std::span<const double> values) { return std::reduce(values.begin(), values.end()); }

Moments moments_of(std::span<const double> values) {
    const auto count = static_cast<double>(values.size());
    const double mean = sum_of(values) / count;
    double squares = 0;
    for (const double value : values) squares += square(value - mean);
    return {mean, std::sqrt(squares / (count - 1))};
}

double student_975(double freedom) {
    thread_local std::pair<double, double> last;  // a table of means asks for the same one over and over
    if (last.first != freedom) last = {freedom, quantile(boost::math::students_t(freedom), 0.975)};
    return last.second;
}

ReplicaMean replica_mean(std::vector<double> values) {
    std::erase_if(values, [](double value) { return std::isnan(value); });
    const int count = static_cast<int>(values.size());
    if (count < 2) return {count == 1 ? values[0] : NAN, NAN, count, NAN};
    const Moments moments = moments_of(values);
    return {moments.mean, moments.sd, count, student_975(count - 1) * moments.sd / std::sqrt(count)};
}

double quantile_of(std::vector<double> values, double p) {
    std::ranges::sort(values);
    const double place = p * static_cast<double>(values.size() - 1);
    const auto below = static_cast<std::size_t>(place);
    return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)], place - std::floor(place));
}

Interval central_95(const std::vector<double>& values) {
    return {quantile_of(values, 0.025), quantile_of(values, 0.975)};
}

std::vector<double> draw_multinomial(double count, std::span<const double> weights, RandomStream& random) {
    std::vector<double> counts(weights.size());
    std::partial_sum(weights.begin(), weights.end(), counts.begin());  // each is the weight up to its class, at first
    std::int64_t left = std::llround(count);
    for (std::size_t i = weights.size(); i-- > 0;) {
        const bool possible = left > 0 && weights[i] > 0;
        const auto drawn =
            possible ? boost::random::binomial_distribution<std::int64_t>(left, weights[i] / counts[i])(random) : 0;
        counts[i] = static_cast<double>(drawn);
        left -= drawn;
    }
    return counts;
}

double profile_limit(const std::function<double(double)>& profile, double estimate, double bound, double first_step,
                     double rise) {
    // The square root of a profile is nearly straight, so interpolation in it converges in a few steps.
    struct Probe {
        double distance, height;
    };
    const double span = std::abs(bound - estimate);
    const auto place = [&](double distance) { return std::lerp(estimate, bound, distance / span); };
    const auto probe = [&](double distance) {
        return Probe{distance, std::sqrt(std::clamp(profile(place(distance)) / rise, 0.0, 1e6))};
    };
    if (span == 0) return bound;
    Probe inside{0, 0};
    Probe outside = probe(std::clamp(first_step, 1e-6 * span, span));
    while (outside.height < 1) {
        if (outside.distance == span) return bound;
        inside = outside;
        outside = probe(std::min(span, inside.distance * std::min(2.0, 1.1 / inside.height)));
    }
    const auto crossing = [&] { return (1 - inside.height) / (outside.height - inside.height); };
    for (int step = 0; step < 20 && std::min(1 - inside.height, outside.height - 1) > 2e-3; ++step) {
        const Probe next = probe(std::lerp(inside.distance, outside.distance, std::clamp(crossing(), 0.1, 0.9)));
        (next.height < 1 ? inside : outside) = next;
    }
    return place(std::lerp(inside.distance, outside.distance, crossing()));
}

}  // namespace vivace
