#include "vivace/models/proliferation/histogram.hpp"

#include <algorithm>
#include <cmath>

namespace vivace::proliferation {

Histogram::Histogram(std::vector<Row> rows) {
    std::ranges::stable_sort(rows, {}, &Row::level);
    for (const Row& row : rows) {
        if (rows_.empty() || rows_.back().level != row.level) rows_.push_back({row.level, 0});
        rows_.back().count += row.count;
    }
    for (const Row& row : rows_) before_.push_back(before_.back() + row.count);
}

std::size_t Histogram::first_above(double level) const {
    return std::ranges::upper_bound(rows_, level, {}, &Row::level) - rows_.begin();
}

double Histogram::quantile(double p) const {
    const auto after = p > 0 ? std::ranges::lower_bound(before_, p * cells()) : std::ranges::upper_bound(before_, 0.0);
    return rows_.at(after - before_.begin() - 1).level;
}

double Histogram::mean() const {
    double sum = 0;
    for (const auto& [level, count] : rows_) sum += level * count;
    return sum / cells();
}

Bins::Bins(int count, double first_edge, double last_edge) : edges_(count) {
    const double low = std::log10(first_edge);
    const double high = std::log10(last_edge);
    for (int b = 0; b < count; ++b) edges_[b] = std::pow(10, low + (high - low) * b / (count - 1));
    edges_.front() = first_edge;
    edges_.back() = last_edge;
}

std::vector<double> Bins::centers() const {
    std::vector<double> centers = edges_;
    for (double& center : centers) center *= std::sqrt(edges_[0] / edges_[1]);
    return centers;
}

std::size_t Bins::bin_of(double level) const { return std::ranges::lower_bound(edges_, level) - edges_.begin(); }

std::vector<double> Bins::count(const Histogram& histogram, double threshold) const {
    std::vector<double> counts(size() + 1);
    for (const auto& [level, count] : histogram.rows()) {
        if (level >= threshold) counts[bin_of(level)] += count;
    }
    return counts;
}

}  // namespace vivace::proliferation
