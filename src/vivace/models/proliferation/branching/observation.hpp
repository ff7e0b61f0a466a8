#pragma once

#include "vivace/models/proliferation/branching/dilution.hpp"

namespace vivace::proliferation {

enum class Measure { deviance, hellinger };

/// A measured histogram in bins, and its distance from a model's. A cytometer counts only a sample of the cells, so
/// the model's counts are first scaled to the same total. What is above the last edge is left out of both.
class Observation {
public:
    Observation(std::vector<double> counts, const Cytometer& cytometer);

    const std::vector<double>& counts() const { return counts_; }
    double cells() const { return cells_; }

    /// The bins that reach above the threshold, less one for the fixed total.
    int degrees_of_freedom() const { return static_cast<int>(counts_.size() - first_) - 1; }

    /// What takes a model's counts to the observed total.
    double scale(std::span<const double> model) const;

    /// Appends one for each bin. Under either measure their squares add up to about chi-square, if the model is right.
    void add_residuals(std::span<const double> model, Measure measure, std::vector<double>& residuals) const;

    /// The multinomial deviance, 2 sum y ln(y/m).
    double deviance(std::span<const double> model) const;
    /// sqrt(sum (sqrt(m) - sqrt(y))^2 / 2), which grows with the number of cells.
    double procell_distance(std::span<const double> model) const;
    /// The textbook Hellinger distance, from 0 to 1.
    double hellinger(std::span<const double> model) const { return procell_distance(model) / std::sqrt(cells_); }

private:
    double misfit(std::span<const double> model, Measure measure) const;

    std::vector<double> counts_;
    std::size_t first_;  ///< the first bin that reaches above the threshold
    double cells_;
};

/// Signed square roots of the Poisson deviance of each count.
std::vector<double> deviance_residuals(std::span<const double> observed, std::span<const double> expected);

}  // namespace vivace::proliferation
