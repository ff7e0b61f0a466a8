#include "vivace/models/proliferation/branching/observation.hpp"

#include "vivace/core/math.hpp"

namespace vivace::proliferation {
namespace {

/// 1/total, where a model without cells is simply far from any data.
double reciprocal_total(std::span<const double> counts) { return 1 / std::max(sum_of(counts), 1e-200); }

}  // namespace

Observation::Observation(std::vector<double> counts, const Cytometer& cytometer) : counts_(std::move(counts)) {
    const std::vector<double>& edges = cytometer.bins().edges();
    counts_.resize(edges.size());
    first_ = std::ranges::upper_bound(edges, cytometer.threshold()) - edges.begin();
    std::fill_n(counts_.begin(), first_, 0);
    cells_ = sum_of(counts_);
}

double Observation::scale(std::span<const double> model) const {
    return cells_ * reciprocal_total(model.first(counts_.size()));
}

void Observation::add_residuals(std::span<const double> model, Measure measure, std::vector<double>& residuals) const {
    std::vector<double> added;
    if (measure == Measure::hellinger) {
        const double factor = scale(model);
        added = mapped(model.first(counts_.size()), [&](const Doubles& m) { return -2 * sqrt(factor * max(m, 0)); });
        add_scaled(added, 2, mapped(counts_, [](const Doubles& y) { return sqrt(y); }));
    } else {
        constexpr double strays = 1e-6;  // the share spread over all bins, so that no count is impossible
        model = model.subspan(first_, counts_.size() - first_);
        const double factor = cells_ * (1 - strays) * reciprocal_total(model);
        const double floor = cells_ * strays / static_cast<double>(model.size());
        added = deviance_residuals(std::span(counts_).subspan(first_),
                                   mapped(model, [&](const Doubles& m) { return factor * m + floor; }));
    }
    residuals.insert(residuals.end(), added.begin(), added.end());
}

double Observation::misfit(std::span<const double> model, Measure measure) const {
    std::vector<double> residuals;
    add_residuals(model, measure, residuals);
    return sum_of_squares(residuals);
}

double Observation::deviance(std::span<const double> model) const { return misfit(model, Measure::deviance); }

double Observation::procell_distance(std::span<const double> model) const {
    return std::sqrt(misfit(model, Measure::hellinger) / 8);
}

std::vector<double> deviance_residuals(std::span<const double> observed, std::span<const double> expected) {
    std::vector<double> residuals(observed.size());
    for (std::size_t b = 0; b < observed.size(); ++b) residuals[b] = observed[b] / expected[b];
    residuals = mapped(residuals, [](const Doubles& ratio) {
        const Doubles excess = ratio - 1;  // near zero the difference below cancels, and its series takes over
        const Doubles exact = sqrt(2 * max(ratio * math::log(ratio) - excess, 0));
        return select(abs(excess) < 1e-3, excess * (1 - excess / 6), select(excess < 0, -exact, exact));
    });
    const std::vector<double> roots = mapped(expected, [](const Doubles& m) { return sqrt(m); });
    for (std::size_t b = 0; b < roots.size(); ++b) residuals[b] *= roots[b];
    return residuals;
}

}  // namespace vivace::proliferation
