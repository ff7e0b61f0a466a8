#include "vivace/models/proliferation/cytometry/histogram.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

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

double Histogram::channel_width(std::size_t row) const {
    constexpr double widest = 0.04;
    const double below = row > 0 ? rows_[row - 1].level : 0;
    const double above = row + 1 < rows_.size() ? rows_[row + 1].level : 0;
    if (rows_[row].level <= 0 || rows_.size() == 1) return 0;
    return std::min({below > 0 ? std::log(rows_[row].level / below) : widest,
                     above > 0 ? std::log(above / rows_[row].level) : widest, widest});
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

std::vector<double> Bins::count_evenly(const Histogram& histogram, double threshold) const {
    const std::vector<Histogram::Row>& rows = histogram.rows();
    if (histogram.cells() < 2.0 * static_cast<double>(rows.size())) return count(histogram, threshold);
    std::vector<double> counts(size() + 1);
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const double width = histogram.channel_width(i);
        const auto share_below = [&](double edge) {
            if (width == 0) return rows[i].level <= edge ? 1.0 : 0.0;
            return std::clamp(0.5 + std::log(edge / rows[i].level) / width, 0.0, 1.0);
        };
        double below = width > 0 && threshold > 0 ? share_below(threshold) : rows[i].level < threshold ? 1 : 0;
        for (std::size_t b = bin_of(rows[i].level * std::exp(-width)); below < 1; ++b) {
            const double up_to = b < size() ? std::max(below, share_below(edges_[b])) : 1;
            counts[b] += rows[i].count * (up_to - std::exchange(below, up_to));
        }
    }
    return counts;
}

}  // namespace vivace::proliferation
