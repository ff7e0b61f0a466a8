#pragma once

#include "vivace/models/proliferation/fit/report.hpp"

namespace vivace::proliferation {

/// One fitted parameter, with all that is known of its uncertainty.
struct Estimate {
    std::string name;
    double value, standard_error;
    std::optional<Interval> profile = {}, bootstrap = {}, pairs = {};
    bool at_bound = false;
    bool identifiable = true;               ///< false if the data allow nearly all of its range
    std::vector<double> correlations = {};  ///< with each estimate
    std::vector<std::string> tied_to = {};  ///< those that it correlates with by more than 0.95
};

/// A candidate at its best point.
struct FittedCandidate {
    Candidate candidate;  ///< with its populations named in order
    PopulationModel model;
    std::vector<Estimate> estimates;
    std::vector<Observables> by_sample;                        ///< for every sample, held out or not
    double deviance = 0, procell_distance = 0, hellinger = 0;  ///< over the fitted samples
};

FittedCandidate fitted_candidate(std::size_t candidate, const FitInputs& inputs, const FitResults& findings);

}  // namespace vivace::proliferation
