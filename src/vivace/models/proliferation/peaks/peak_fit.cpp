#include "vivace/models/proliferation/peaks/peak_fit.hpp"

#include <numbers>

#include "vivace/core/math.hpp"
#include "vivace/models/proliferation/branching/observation.hpp"
#include "vivace/numerics/arrays.hpp"

namespace vivace::proliferation {

PeakFit::PeakFit(const Bins& bins, PeakWindow window, double all_events, const Histogram& unlabeled, const Setup& setup)
    : window_(std::move(window)), setup_(setup), edges_(bins.edges()), unlabeled_(edges_.size() - 1) {
    const double events = sum_of(observed());
    double most_unlabeled = 0;
    if (setup.unlabeled_share > 0.01) {
        const std::vector<double> counts = PeakWindow(bins, unlabeled).observed;
        const double inside = sum_of(counts);
        if (inside > 0) add_scaled(unlabeled_, 1 / inside, counts);
        // Divisions only thin them out. The factor allows for stained cells that have died.
        most_unlabeled = 2 * setup.unlabeled_share * all_events * inside / unlabeled.cells();
    }
    const Range background = setup.background.value_or(Range{0, setup.control.level / 5});
    // The undivided peak may not stray by a whole division, or generations would be miscounted.
    const double label = setup.control.level - background.low;
    const double width = setup.control.width;
    ranges_ = {setup.undivided.value_or(Range{label * std::pow(10, -0.2), label * std::pow(10, 0.15), true}),
               setup.ratio.value_or(Range{0.4, 0.6}),
               setup.width.value_or(Range{std::max(width / 3, 0.005), std::max(3 * width, 0.3), true}),
               {setup.control.level / 1e6, setup.control.level / 20},
               background,
               {0, most_unlabeled}};
    ranges_.resize(ranges_.size() + setup.generations + 1, {0, 2 * events});
}

Peaks PeakFit::peaks_at(const CubePoint& point) const {
    std::vector<double> values(point.size());
    for (std::size_t i = 0; i < point.size(); ++i) values[i] = ranges_[i].at(point[i]);
    return {values[0], values[1], values[2], values[3], values[4], values[5], {values.begin() + 6, values.end()}};
}

double PeakFit::center(const Peaks& peaks, int generation) {
    return peaks.background + peaks.undivided * std::pow(peaks.ratio, generation);
}

/// Generation g is the undivided peak, shrunk by ratio^g toward the background. That scatter is in proportion to the
/// level, while the noise is constant; on an asinh scale that bends where the two are equal, all peaks have one width.
Columns PeakFit::parts(const Peaks& peaks) const {
    const double bend = peaks.noise / (peaks.width * std::numbers::ln10);
    Columns parts;
    for (int g = 0; g <= setup_.generations; ++g) {
        const double origin = peaks.background * (1 - std::pow(peaks.ratio, g));
        const auto scaled = [&](const auto& level) {
            using std::sqrt;
            const auto above = level - origin;
            return math::log(above + sqrt(above * above + bend * bend)) * std::numbers::log10e;
        };
        const PeakShape shape{
            .center = scaled(center(peaks, g)), .width = peaks.width, .shoulder = setup_.control.shoulder};
        parts.push_back(shape.counts(mapped(edges_, scaled), peaks.cells[g]));
    }
    return parts;
}

std::vector<double> PeakFit::expected(const Peaks& peaks) const {
    std::vector<double> counts = window_.strays();
    add_scaled(counts, peaks.unlabeled, unlabeled_);
    for (const auto& part : parts(peaks)) add_scaled(counts, 1, part);
    return counts;
}

double PeakFit::deviance(const Peaks& peaks) const {
    return sum_of_squares(deviance_residuals(observed(), expected(peaks)));
}

double PeakFit::dispersion(const Peaks& peaks) const {
    const auto peopled = std::ranges::count_if(peaks.cells, [](double cells) { return cells > 0; });
    return window_.dispersion(expected(peaks), (setup_.background ? 3 : 4) + static_cast<int>(peopled));
}

std::vector<double> PeakFit::residuals(const Peaks& peaks) const {
    // Stimulated cells that have not divided are dimmer than the control, by 12 to 14% in published data.
    constexpr double dimmer_sd = 0.06;      // decades
    constexpr double brighter_sd = 0.03;    // decades
    constexpr double ratio_sd = 0.04;       // of the logarithm
    constexpr double width_sd = 0.07;       // likewise
    constexpr double background_sd = 0.02;  // of the control's level
    const ControlPeak& control = setup_.control;
    const double counting = 1 / std::sqrt(std::max(control.cells, 1.0));  // the control's own error
    std::vector<double> all = deviance_residuals(observed(), expected(peaks));
    const double shift = std::log10(peaks.undivided / (control.level - peaks.background));
    if (!setup_.undivided)
        all.push_back(shift / std::hypot(shift < 0 ? dimmer_sd : brighter_sd, counting * control.width));
    if (!setup_.ratio) all.push_back(std::log(2 * peaks.ratio) / ratio_sd);
    if (!setup_.width) all.push_back(std::log(peaks.width / control.width) / std::hypot(width_sd, counting));
    if (!setup_.background) all.push_back(peaks.background / (background_sd * control.level));
    return all;
}

Minimum PeakFit::search(std::optional<RandomStream> random) const {
    CubePoint start{ranges_[0].fraction_of(setup_.control.level - ranges_[4].low),
                    ranges_[1].fraction_of(0.5),
                    ranges_[2].fraction_of(setup_.control.width),
                    0.02,
                    0.02,
                    0.3};
    if (random) {
        start = {random->uniform(),
                 random->uniform(),
                 ranges_[2].fraction_of(setup_.control.width * (0.7 + random->uniform())),
                 0.1 * random->uniform(),
                 0.3 * square(random->uniform()),
                 0.3};
    }
    start.resize(ranges_.size(), 0.5 / (setup_.generations + 1));
    return levenberg_marquardt(
        [&](const CubePoint& point, const CubePoint& /*anchor*/) { return residuals(peaks_at(point)); }, start,
        {.tolerance = 1e-7});
}

/// An index is a function of the parameters, so it is held by one more residual, which is 30 times as stiff as the
/// data.
Interval PeakFit::profile(std::size_t index, const Minimum& best, double rise) const {
    const auto index_at = [&](const CubePoint& point) {
        return proliferation_indices(peaks_at(point).cells)[index].value;
    };
    const Residuals of_fit = [&](const CubePoint& point, const CubePoint& /*anchor*/) {
        return residuals(peaks_at(point));
    };
    const Residuals of_index = [&](const CubePoint& point, const CubePoint& /*anchor*/) {
        return std::vector{index_at(point)};
    };
    const ProliferationIndex estimate = proliferation_indices(peaks_at(best.point).cells)[index];
    const double error = std::sqrt(covariance(jacobian(of_fit, best.point), jacobian(of_index, best.point))[0][0]);
    const double step = std::clamp(error, 1e-6, (estimate.possible.high - estimate.possible.low) / 20 + 1e-6);
    const auto limit = [&](double bound) {
        CubePoint start = best.point;
        const auto held_at = [&](double value) {
            const Residuals held = [&](const CubePoint& point, const CubePoint& /*anchor*/) {
                std::vector<double> all = residuals(peaks_at(point));
                all.push_back(30 * (index_at(point) - value) / step);
                return all;
            };
            const Minimum found = levenberg_marquardt(held, start, {.tolerance = 1e-5});
            if (found.value - best.value < rise) start = found.point;
            return found.value - best.value;
        };
        return profile_limit(held_at, estimate.value, bound, step, rise);
    };
    return {.low = limit(estimate.possible.low), .high = limit(estimate.possible.high)};
}

std::vector<Interval> PeakFit::intervals(const std::vector<Minimum>& minima) const {
    const Minimum& best = minima.front();
    const double rise = chi_square_95 * std::max(dispersion(peaks_at(best.point)), 1.0);
    std::vector<Interval> all;
    for (const ProliferationIndex& index : proliferation_indices(peaks_at(best.point).cells)) {
        // If perhaps none has divided, nothing is known of those that have.
        const bool is_of_divided = index.key == "proliferation_index" || index.key == "replication_index";
        all.push_back(is_of_divided && all[0].low == 0 ? index.possible : profile(all.size(), best, rise));
    }
    for (const Minimum& other : minima) {  // in other valleys
        if (other.value > best.value + rise) break;
        const auto indices = proliferation_indices(peaks_at(other.point).cells);
        for (std::size_t i = 0; i < all.size(); ++i)
            all[i] = {.low = std::fmin(all[i].low, indices[i].value), .high = std::fmax(all[i].high, indices[i].value)};
    }
    return all;
}

std::array<ProliferationIndex, 5> proliferation_indices(const std::vector<double>& cells) {
    double responders = 0;
    double divisions = 0;
    double progeny = 0;
    for (int g = 1; g < std::ssize(cells); ++g) {
        responders += std::ldexp(cells[g], -g);
        divisions += g * std::ldexp(cells[g], -g);
        progeny += cells[g];
    }
    const double founders = cells[0] + responders;
    const auto last = static_cast<double>(cells.size() - 1);
    return {{{"percent_divided", "Percent divided", "100 Σ′c / Σc", 100 * responders / founders, {0, 100}},
             {"division_index", "Division index", "Σ g c / Σc", divisions / founders, {0, last}},
             {"proliferation_index", "Proliferation index", "Σ g c / Σ′c", divisions / responders, {1, last}},
             {"expansion_index", "Expansion index", "ΣN / Σc", (cells[0] + progeny) / founders, {1, std::exp2(last)}},
             {"replication_index", "Replication index", "Σ′N / Σ′c", progeny / responders, {2, std::exp2(last)}}}};
}

}  // namespace vivace::proliferation
