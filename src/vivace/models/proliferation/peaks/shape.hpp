#pragma once

// The shape of one generation's peak in log10 of the fluorescence, which the unstimulated control shows.

#include "vivace/models/proliferation/cytometry/histogram.hpp"

namespace vivace::proliferation {

/// A second normal law beside a peak's main one, for skew or heavy tails. Its offset and sd are in the main one's sds.
struct Shoulder {
    double share = 0, offset = 0, sd = 1;

    /// Of the whole peak, over the main law's.
    double relative_sd() const;
};

struct PeakShape {
    double center, width;  ///< of the main law, in log10
    Shoulder shoulder = {};

    /// Of `cells` in all, between edges in log10.
    std::vector<double> counts(std::span<const double> edges, double cells) const;
};

struct ControlPeak {
    double level = 0;  ///< with the background
    double width = 0;  ///< in decades
    Shoulder shoulder = {};
    double cells = 1;

    /// The factor beyond which an event is neither of this peak nor of the first few generations.
    double reach() const;
};

/// Fits the stained peak alone, so that unlabeled or divided cells beside it do no harm, even if they are more. It gets
/// a shoulder only where the data clearly ask for one.
ControlPeak fit_control(const Histogram& control);

/// A histogram between the first and the last edge of the bins, and those edges in log10.
struct PeakWindow {
    std::vector<double> edges, observed;

    PeakWindow(const Bins& bins, const Histogram& histogram);
    /// A floor under every model, so that a stray event is not impossible.
    std::vector<double> strays() const;
    /// The deviance for each degree of freedom, over the bins in which some cells are expected.
    double dispersion(std::span<const double> expected, int parameters) const;
};

}  // namespace vivace::proliferation
