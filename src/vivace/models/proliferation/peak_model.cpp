#include "vivace/models/proliferation/peak_model.hpp"

#include <numbers>

#include "vivace/models/proliferation/observation.hpp"
#include "vivace/numerics/normal.hpp"

namespace vivace::proliferation {

PeakFit::PeakFit(std::vector<double> edges, const Histogram& sample, double control, double background, int generations)
    : edges_(std::move(edges)),
      observed_(edges_.size() - 1),
      control_(control),
      background_(background),
      generations_(generations) {
    for (const auto& [level, count] : sample.rows()) {
        const auto above = std::ranges::upper_bound(edges_, std::log10(std::max(level, 1e-300)));
        if (above != edges_.begin() && above != edges_.end()) observed_[above - edges_.begin() - 1] += count;
    }
    total_ = sum_of(observed_);
    // Stimulation dims the undivided peak a little, so it is free; but not by half a division, or generations
    // could be miscounted.
    const double leeway = std::pow(10, 0.15);
    ranges_ = {{control / leeway, control * leeway, true}, {0.4, 0.6}, {0.005, 0.3}, {0, control / 20}};
    ranges_.resize(ranges_.size() + generations + 1, {0, 2 * total_});
}

Peaks PeakFit::peaks_at(const Point& point) const {
    std::vector<double> values(point.size());
    for (std::size_t i = 0; i < point.size(); ++i) values[i] = ranges_[i].at(point[i]);
    return {values[0], values[1], values[2], values[3], {values.begin() + 4, values.end()}};
}

double PeakFit::center(const Peaks& peaks, int generation) const {
    return background_ + peaks.undivided * std::pow(peaks.ratio, generation);
}

Columns PeakFit::parts(const Peaks& peaks) const {
    Columns parts;
    for (int g = 0; g <= generations_; ++g) {
        const double level = center(peaks, g);
        const double middle = std::log10(level);
        const double sharpness = 1 / std::hypot(peaks.width, peaks.noise / (level * std::numbers::ln10));
        std::vector<double> counts = mapped(
            edges_, [&](const Doubles& edge) { return peaks.cells[g] * normal_at((edge - middle) * sharpness).cdf; });
        for (std::size_t b = 0; b + 1 < counts.size(); ++b) counts[b] = counts[b + 1] - counts[b];
        counts.pop_back();
        parts.push_back(std::move(counts));
    }
    return parts;
}

std::vector<double> PeakFit::expected(const Peaks& peaks) const {
    std::vector<double> counts(observed_.size(), 1e-3 * total_ / static_cast<double>(observed_.size()));
    for (const auto& part : parts(peaks)) add_scaled(counts, 1, part);
    return counts;
}

Minimum PeakFit::search(std::optional<RandomStream> random) const {
    Point start{ranges_[0].fraction_of(control_ - background_), 0.5, 0.15, 0.02};
    if (random)
        start = {random->uniform(), random->uniform(), 0.05 + 0.25 * random->uniform(), 0.1 * random->uniform()};
    start.resize(ranges_.size(), 0.5 / (generations_ + 1));
    const Residuals residuals = [&](const Point& point, const Point& /*anchor*/) {
        return deviance_residuals(observed_, expected(peaks_at(point)));
    };
    return polish(residuals, start);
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
    return {{{"percent_divided", "Percent divided", "100 Σ′c / Σc", 100 * responders / founders},
             {"division_index", "Division index", "Σ g c / Σc", divisions / founders},
             {"proliferation_index", "Proliferation index", "Σ g c / Σ′c", divisions / responders},
             {"expansion_index", "Expansion index", "ΣN / Σc", (cells[0] + progeny) / founders},
             {"replication_index", "Replication index", "Σ′N / Σ′c", progeny / responders}}};
}

}  // namespace vivace::proliferation
