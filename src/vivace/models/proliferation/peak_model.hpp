#pragma once

// The generations of a dye such as CFSE as normal peaks in log10 of the fluorescence, without any kinetics.
// Generation g has its center at m = background + undivided ratio^g, and the variance
// width^2 + (noise / (m ln 10))^2.

#include <array>
#include <string_view>

#include "vivace/models/proliferation/histogram.hpp"
#include "vivace/numerics/least_squares.hpp"
#include "vivace/numerics/random_stream.hpp"

namespace vivace::proliferation {

struct Peaks {
    double undivided, ratio, width, noise;
    std::vector<double> cells;  ///< in each generation
};

class PeakFit {
public:
    /// `edges` bound the bins, in log10. `control` is the median of unstimulated cells.
    PeakFit(std::vector<double> edges, const Histogram& sample, double control, double background, int generations);

    const std::vector<double>& observed() const { return observed_; }

    /// One local search: from the control's peak and a ratio of one half, or else from a random place.
    Minimum search(std::optional<RandomStream> random) const;

    Peaks peaks_at(const Point& point) const;
    double center(const Peaks& peaks, int generation) const;

    /// Each generation's counts by bin, and their total with a floor for stray events.
    Columns parts(const Peaks& peaks) const;
    std::vector<double> expected(const Peaks& peaks) const;

private:
    std::vector<double> edges_, observed_;
    double total_, control_, background_;
    int generations_;
    std::vector<Range> ranges_;
};

/// A summary of the cells N_g in each generation, which come from c_g = N_g / 2^g founders.
struct ProliferationIndex {
    std::string_view key, name, formula;
    double value;
};
std::array<ProliferationIndex, 5> proliferation_indices(const std::vector<double>& cells);

}  // namespace vivace::proliferation
