#include "vivace/models/receptors/output/estimate.hpp"

#include <cmath>
#include <map>

#include "vivace/models/receptors/system/system.hpp"
#include "vivace/numerics/statistics.hpp"

namespace vivace::receptors {
namespace {

/// The integral of cos^power from 0 to `angle`.
double cosine_power_integral(int power, double angle) {
    const double cosine = std::cos(angle);
    double integral = power % 2 == 0 ? angle : std::sin(angle);
    double edge = std::sin(angle) * (power % 2 == 0 ? cosine : cosine * cosine);
    for (int n = 2 + power % 2; n <= power; n += 2, edge *= cosine * cosine) integral = (edge + (n - 1) * integral) / n;
    return integral;
}

}  // namespace

double student_975(int freedom) {
    thread_local std::map<int, double> known;
    if (known.contains(freedom)) return known[freedom];
    // With t = sqrt(freedom) tan(angle), the density of the angle is in proportion to cos^(freedom - 1).
    const double wanted = 0.95 * cosine_power_integral(freedom - 1, pi / 2);
    double low = 0;
    double high = pi / 2;
    while (high - low > 1e-13)
        (cosine_power_integral(freedom - 1, (low + high) / 2) > wanted ? high : low) = (low + high) / 2;
    return known[freedom] = std::sqrt(freedom) * std::tan(low);
}

Estimate estimate_from(std::vector<double> values) {
    std::erase_if(values, [](double value) { return std::isnan(value); });
    const int count = static_cast<int>(values.size());
    if (count < 2) return {count == 1 ? values[0] : NAN, NAN, count, NAN};
    const Moments moments = moments_of(values);
    return {moments.mean, moments.sd, count, student_975(count - 1) * moments.sd / std::sqrt(count)};
}

}  // namespace vivace::receptors
