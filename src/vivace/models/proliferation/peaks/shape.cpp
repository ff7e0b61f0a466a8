#include "vivace/models/proliferation/peaks/shape.hpp"

#include "vivace/models/proliferation/branching/observation.hpp"
#include "vivace/numerics/normal.hpp"

namespace vivace::proliferation {
namespace {

constexpr double three_divisions = 8;

/// In log10: the shortest interval that holds half of the stained cells, which lies around their highest peak. They are
/// those within three divisions of the brightest 3%, which is more than clumps and stray events make up.
Interval shortest_half(const Histogram& histogram) {
    const std::size_t first = histogram.first_above(histogram.quantile(0.97) / three_divisions);
    const double dim = histogram.cells_before(first) / histogram.cells();
    const auto at = [&](double share) {
        return std::log10(std::max(histogram.quantile(std::lerp(dim, 1.0, share)), 1e-30));
    };
    Interval shortest{.low = at(0.5), .high = at(1)};
    for (int percent = 49; percent > 0; --percent) {
        const Interval half{.low = at(percent / 100.0), .high = at(0.5 + percent / 100.0)};
        if (half.high - half.low < shortest.high - shortest.low) shortest = half;
    }
    return shortest;
}

}  // namespace

double Shoulder::relative_sd() const {
    return std::sqrt(1 - share + share * (square(sd) + (1 - share) * square(offset)));
}

double ControlPeak::reach() const {
    return std::max(three_divisions, std::pow(10, 4 * width * shoulder.relative_sd()));
}

std::vector<double> PeakShape::counts(std::span<const double> edges, double cells) const {
    const double sharpness = 1 / width;
    const double side = center + shoulder.offset * width;
    const double side_sharpness = sharpness / shoulder.sd;
    std::vector<double> counts = mapped(edges, [&](const Doubles& edge) {
        const Doubles main = normal_at((edge - center) * sharpness).cdf;
        if (shoulder.share == 0) return cells * main;
        return cells * (main + shoulder.share * (normal_at((edge - side) * side_sharpness).cdf - main));
    });
    for (std::size_t b = 0; b + 1 < counts.size(); ++b) counts[b] = counts[b + 1] - counts[b];
    counts.pop_back();
    return counts;
}

PeakWindow::PeakWindow(const Bins& bins, const Histogram& histogram)
    : edges(bins.edges()), observed(bins.count_evenly(histogram, 0)) {
    for (double& edge : edges) edge = std::log10(edge);
    observed.pop_back();
    observed.erase(observed.begin());
}

std::vector<double> PeakWindow::strays() const {
    std::vector<double> floor(observed.size(), 1e-3 * sum_of(observed) / static_cast<double>(observed.size()));
    return floor;
}

double PeakWindow::dispersion(std::span<const double> expected, int parameters) const {
    const auto bins = std::ranges::count_if(expected, [](double cells) { return cells > 0.3; });
    return sum_of_squares(deviance_residuals(observed, expected)) /
           std::max(static_cast<double>(bins - parameters), 10.0);
}

ControlPeak fit_control(const Histogram& control) {
    const Interval half = shortest_half(control);
    const double middle = (half.low + half.high) / 2;
    const double sd = std::clamp((half.high - half.low) / 1.349, 0.005, 1.0);
    const PeakWindow window(Bins(65, std::pow(10, middle - 4 * sd), std::pow(10, middle + 4 * sd)), control);
    const double cells = sum_of(window.observed);
    if (cells == 0) return {.level = control.quantile(0.5), .width = sd};
    const auto peak_at = [&](const CubePoint& point) {
        ControlPeak peak{.level = std::pow(10, Range{middle - 2 * sd, middle + 2 * sd}.at(point[0])),
                         .width = Range{std::max(sd / 3, 0.005), 3 * sd, true}.at(point[1]),
                         .cells = 2 * cells * point[2]};
        if (point.size() > 3)
            peak.shoulder = {
                .share = point[3] / 2, .offset = Range{-2, 2}.at(point[4]), .sd = Range{0.5, 3}.at(point[5])};
        return peak;
    };
    const auto expected = [&](const CubePoint& point) {
        const ControlPeak peak = peak_at(point);
        const PeakShape shape{.center = std::log10(peak.level), .width = peak.width, .shoulder = peak.shoulder};
        std::vector<double> counts = window.strays();
        add_scaled(counts, 1, shape.counts(window.edges, peak.cells));
        return counts;
    };
    const Residuals residuals = [&](const CubePoint& point, const CubePoint& /*anchor*/) {
        return deviance_residuals(window.observed, expected(point));
    };
    const Minimum normal = levenberg_marquardt(residuals, {0.5, 0.5, 0.5});
    Minimum skewed;
    for (const double side : {0.25, 0.75}) {
        CubePoint start = normal.point;
        start.insert(start.end(), {0.3, side, 0.4});
        skewed =
            std::ranges::min(skewed, levenberg_marquardt(residuals, start, {.tolerance = 1e-6}), {}, &Minimum::value);
    }
    constexpr double clear_gain = 21;  // three more parameters gain this by chance once in 10,000
    const double dispersion = std::max(window.dispersion(expected(skewed.point), 6), 1.0);
    return peak_at(normal.value - skewed.value > clear_gain * dispersion ? skewed.point : normal.point);
}

}  // namespace vivace::proliferation
