#pragma once

// The generations of a dye such as CFSE as peaks in log10 of the fluorescence, without any kinetics. Generation g has
// the control's shape, with its center at m = background + undivided ratio^g, blurred by the sd noise / (m ln 10).
//
// Wide peaks leave the counts by generation open: one peak looks much like two narrower ones. So the misfit is the
// deviance plus the squares of three drifts, each in its standard deviations: of the undivided peak and of the width
// from the control's, and of the ratio from one half.

#include <array>
#include <string_view>

#include "vivace/models/proliferation/peak_shape.hpp"
#include "vivace/numerics/least_squares.hpp"
#include "vivace/numerics/statistics.hpp"

namespace vivace::proliferation {

struct Peaks {
    double undivided, ratio, width, noise;
    std::vector<double> cells;  ///< in each generation
};

class PeakFit {
public:
    struct Setup {
        ControlPeak control;
        double background;
        int generations;
        std::optional<Range> undivided = {}, ratio = {}, width = {};  ///< where given, in place of a drift
    };

    /// Events outside the first and the last edge are left out.
    PeakFit(const Bins& bins, const Histogram& sample, const Setup& setup);

    const std::vector<double>& observed() const { return window_.observed; }

    /// One local search: from the control's peak and a ratio of one half, or else from a random place.
    Minimum search(std::optional<RandomStream> random) const;

    /// Of 95%, for each index: where the misfit, minimized over all else, stays within 3.84 dispersions of its least.
    /// `minima` are the searches' results, the best first.
    std::vector<Interval> intervals(const std::vector<Minimum>& minima) const;

    Peaks peaks_at(const Point& point) const;
    double center(const Peaks& peaks, int generation) const;

    /// Each generation's counts by bin, and their total with a floor for stray events.
    Columns parts(const Peaks& peaks) const;
    std::vector<double> expected(const Peaks& peaks) const;

    double deviance(const Peaks& peaks) const;
    double dispersion(const Peaks& peaks) const;

private:
    std::vector<double> residuals(const Peaks& peaks) const;
    Interval profile(std::size_t index, const Minimum& best, double rise) const;

    PeakWindow window_;
    Setup setup_;
    std::vector<Range> ranges_;
};

/// A summary of the cells N_g in each generation, which come from c_g = N_g / 2^g founders.
struct ProliferationIndex {
    std::string_view key, name, formula;
    double value;
    Interval possible;
};
std::array<ProliferationIndex, 5> proliferation_indices(const std::vector<double>& cells);

}  // namespace vivace::proliferation
