#include "vivace/models/proliferation/cytometry/smoothing.hpp"

#include "vivace/core/math.hpp"
#include "vivace/numerics/arrays.hpp"
#include "vivace/numerics/statistics.hpp"

namespace vivace::proliferation {
namespace {

/// Pearson's test, over groups of at least 8 cells and 10 expected counts.
bool could_be_drawn_from(std::span<const double> counts, std::span<const double> expected) {
    double chi_square = 0;
    double groups = 0;
    double seen = 0;
    double due = 0;
    for (std::size_t i = 0; i < counts.size(); ++i) {
        seen += counts[i];
        due += expected[i];
        if (i % 8 != 7 || due < 10) continue;
        chi_square += square(seen - due) / due;
        groups += 1;
        seen = due = 0;
    }
    return chi_square <= groups + 2 * std::sqrt(2 * groups);
}

}  // namespace

std::vector<double> smoothed(std::span<const double> counts, double bandwidth) {
    if (bandwidth == 0) return {counts.begin(), counts.end()};
    const auto reach = static_cast<std::size_t>(4 * bandwidth);
    const Band kernel{.first = 0, .values = tabulate(-static_cast<double>(reach), 2 * reach + 1, [&](const Doubles& j) {
                                      return math::exp(-0.5 * square(j / bandwidth));
                                  })};
    const auto blurred = [&](std::span<const double> values) {
        std::vector<double> delayed(values.size() + reach);
        convolve(kernel, values, delayed);
        return std::vector(delayed.begin() + static_cast<std::ptrdiff_t>(reach), delayed.end());
    };
    const std::vector<double> pilot = blurred(counts);
    std::vector<double> result(counts.size());
    for (std::size_t i = 0; i < counts.size(); ++i) result[i] = counts[i] > 0 ? counts[i] / pilot[i] : 0;
    result = blurred(result);
    for (std::size_t i = 0; i < counts.size(); ++i) result[i] *= pilot[i];
    const double factor = sum_of(counts) / std::max(sum_of(result), 1e-300);
    for (double& count : result) count *= factor;
    return result;
}

double bandwidth_for(std::span<const double> counts, double widest) {
    double bandwidth = widest;
    while (bandwidth >= 2 && !could_be_drawn_from(counts, smoothed(counts, bandwidth))) bandwidth *= 0.7;
    return bandwidth >= 2 ? bandwidth : 0;
}

}  // namespace vivace::proliferation
