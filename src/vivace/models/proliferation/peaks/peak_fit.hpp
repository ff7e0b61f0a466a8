#pragma once

// The generations of a dye such as CFSE as peaks, without any kinetics. What is measured is a label, which in
// generation g has the control's shape around undivided ratio^g, plus a background with the sd `noise`.
//
// Wide peaks leave the counts by generation open: one peak looks much like two narrower ones. So the misfit is the
// deviance plus the squares of four drifts, each in its standard deviations: of the undivided peak and of the width
// from the control's, of the ratio from one half, and of the background from zero.

#include <array>
#include <string_view>

#include "vivace/models/proliferation/peaks/shape.hpp"
#include "vivace/numerics/fitting/least_squares.hpp"
#include "vivace/numerics/statistics.hpp"

namespace vivace::proliferation {

struct Peaks {
    double undivided, ratio, width, noise, background;
    double unlabeled;           ///< cells in the window that were never stained
    std::vector<double> cells;  ///< in each generation
};

class PeakFit {
public:
    struct Setup {
        ControlPeak control;
        double unlabeled_share;  ///< of the control's events
        int generations;
        std::optional<Range> undivided = {}, ratio = {}, width = {},
                             background = {};  ///< where given, in place of a drift
    };

    /// `window` holds a sample in these bins, and `all_events` counts those beyond them too. `unlabeled` are the
    /// control's events far below its peak.
    PeakFit(const Bins& bins, PeakWindow window, double all_events, const Histogram& unlabeled, const Setup& setup);

    const std::vector<double>& observed() const { return window_.observed; }

    /// One local search: from the control's peak and a ratio of one half, or else from a random place.
    Minimum search(std::optional<RandomStream> random) const;

    /// Of 95%, for each index: where the misfit, minimized over all else, stays within 3.84 dispersions of its least.
    /// `minima` are the searches' results, the best first.
    std::vector<Interval> intervals(const std::vector<Minimum>& minima) const;

    Peaks peaks_at(const CubePoint& point) const;
    static double center(const Peaks& peaks, int generation);

    /// Each generation's counts by bin, and their total with the unlabeled cells and a floor for stray events.
    Columns parts(const Peaks& peaks) const;
    std::vector<double> expected(const Peaks& peaks) const;

    double deviance(const Peaks& peaks) const;
    double dispersion(const Peaks& peaks) const;

private:
    std::vector<double> residuals(const Peaks& peaks) const;
    Interval profile(std::size_t index, const Minimum& best, double rise) const;

    PeakWindow window_;
    Setup setup_;
    std::vector<double> edges_;      // in the fluorescence itself
    std::vector<double> unlabeled_;  // the share of those cells in each bin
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
