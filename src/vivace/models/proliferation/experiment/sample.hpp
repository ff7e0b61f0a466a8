#pragma once

#include "vivace/models/proliferation/branching/observation.hpp"

namespace vivace::proliferation {

/// What is known of a tube's scale before the fit: its logarithm is normal, and so is that of its initial tube.
struct Drift {
    double sd = 0;  ///< 0 for a scale that is fixed or free
    double center = 0;
    std::size_t initial = 0;  ///< the same number for samples that share their initial tube
};

/// One time of the chase, ready for use.
struct Sample {
    std::string name;  ///< for people: "240 h"
    Dilution dilution;
    std::optional<Observation> observed = {};
    double below_threshold = 0, above_bins = 0;  ///< the observed cells that are left out
    bool held_out = false;
    std::size_t number = 0;  ///< among the case's samples
    Drift drift = {};

    /// With the scale that a fitted population model gives its tube.
    Dilution dilution_under(const PopulationModel& model) const {
        return model.scales.empty() ? dilution : dilution.with_scale(model.scales[number]);
    }
};

}  // namespace vivace::proliferation
