#pragma once

#include <span>
#include <vector>

namespace vivace::proliferation {

/// Numbers of cells at levels of fluorescence: a cytometer's channels, or its single events.
class Histogram {
public:
    struct Row {
        double level, count;
    };

    Histogram() = default;
    /// Sorts the rows, and adds up those of one level.
    explicit Histogram(std::vector<Row> rows);

    const std::vector<Row>& rows() const { return rows_; }
    double cells() const { return before_.back(); }
    double cells_before(std::size_t row) const { return before_[row]; }

    /// The first row above a level.
    std::size_t first_above(double level) const;

    /// The level that a share p of the cells do not exceed. With p = 0 and 1, the dimmest and the brightest cell.
    double quantile(double p) const;
    double mean() const;

    /// The width in ln(level) of the instrument's channel that a row stands for. Rows far apart are separate levels.
    double channel_width(std::size_t row) const;

private:
    std::vector<Row> rows_;
    std::vector<double> before_{0};
};

/// Bins of equal width in the logarithm, known by their upper edges. The first takes all that is below its edge,
/// and one more, numbered size(), all that is above the last.
class Bins {
public:
    Bins() = default;
    Bins(int count, double first_edge, double last_edge);

    std::size_t size() const { return edges_.size(); }
    const std::vector<double>& edges() const { return edges_; }
    std::vector<double> centers() const;
    std::size_t bin_of(double level) const;

    /// The cells at or above `threshold` in each bin, and in the one beyond.
    std::vector<double> count(const Histogram& histogram, double threshold) const;
    /// The same with each row spread over its channel, so that it does not matter how many channels a bin holds.
    /// Single events are counted as they are.
    std::vector<double> count_evenly(const Histogram& histogram, double threshold) const;

private:
    std::vector<double> edges_;
};

}  // namespace vivace::proliferation
