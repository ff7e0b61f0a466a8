#pragma once

#include "vivace/models/proliferation/peaks/parameters.hpp"
#include "vivace/models/proliferation/peaks/peak_fit.hpp"

namespace vivace::proliferation {

/// What has been read and worked out before the searches start: the control's peak, and each well in bins.
struct Plate {
    /// A sample, ready to fit unless it has a failure.
    struct Well {
        std::string name;
        std::optional<PeakFit> fit = {};
        std::string failure = {};
    };

    ControlPeak control;
    std::vector<double> edges;  ///< in log10
    std::vector<Well> wells;
};

/// It fills in the window's defaults. Runs share what is read from the files. Throws InputError. Collective.
Plate read_plate(PeaksParameters& parameters, const Context& context, Problems& problems);

}  // namespace vivace::proliferation
