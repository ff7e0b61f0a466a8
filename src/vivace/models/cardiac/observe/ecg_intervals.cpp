#include "vivace/models/cardiac/observe/ecg_intervals.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "vivace/core/scalar.hpp"

namespace vivace::cardiac {

/// The QRS complex begins when the leads leave their baseline by 0.5% of their largest swing, and ends once their
/// slope has stayed under 4% of its peak for 15 ms. The T wave ends where the tangent to its last descent meets the
/// baseline.
EcgIntervals measure_intervals(const Series& leads, double onset) {
    const double unknown = std::numeric_limits<double>::quiet_NaN();
    const auto first = std::ranges::find_if(leads.rows, [&](const auto& row) { return row[0] >= onset - 1e-9; });
    if (leads.rows.end() - first < 3) return {unknown, unknown};
    const auto distance = [](const std::vector<double>& a, const std::vector<double>& b) {
        return std::sqrt(std::inner_product(a.begin() + 1, a.end(), b.begin() + 1, 0.0, std::plus(),
                                            [](double x, double y) { return square(x - y); }));
    };
    const double every = first[1][0] - first[0][0];
    std::vector<double> swing, slope;
    for (auto row = first; row + 1 != leads.rows.end(); ++row) {
        swing.push_back(distance(row[0], *first));
        slope.push_back(distance(row[1], row[0]));
    }
    const double largest = std::ranges::max(swing);
    if (largest == 0) return {unknown, unknown};
    const std::ptrdiff_t begin =
        std::ranges::find_if(swing, [&](double x) { return x > 0.005 * largest; }) - swing.begin() - 1;
    const auto steepest = std::ranges::max_element(slope);
    const auto calm =
        std::search_n(steepest, slope.end(), std::lround(std::ceil(15 / every)), 0.04 * *steepest, std::less());
    if (calm == slope.end()) return {unknown, unknown};
    const std::ptrdiff_t end = calm - slope.begin();
    const double qrs = static_cast<double>(end - begin) * every;

    // Only a recording that has come back to the baseline, and well after the complex, has a whole T wave.
    const auto wave =
        std::max_element(swing.begin() + std::min(std::ssize(swing) - 1, end + std::lround(50 / every)), swing.end());
    if (swing.back() > 0.1 * *wave) return {qrs, unknown};
    const auto last_high =
        std::find_if(swing.rbegin(), swing.rend(), [&](double x) { return x >= 0.5 * *wave; }).base() - 1;
    auto descent = last_high;
    for (auto at = last_high; at + 1 != swing.end(); ++at) {
        if (at[0] - at[1] > descent[0] - descent[1]) descent = at;
    }
    return {qrs,
            (static_cast<double>(descent - swing.begin() - begin) + descent[0] / (descent[0] - descent[1])) * every};
}

}  // namespace vivace::cardiac
