#pragma once

#include "vivace/models/proliferation/fit/inputs.hpp"

namespace vivace {
struct Outcome;
}  // namespace vivace

namespace vivace::proliferation {

/// What was found for one candidate.
struct CandidateFit {
    Minimum best = {};
    std::vector<double> trace = {};  ///< of the swarm that found it
    int agreeing_swarms = 0;
    double aic = 0, bic = 0;
    Minimum center = {};                  ///< of the intervals: the nearest minimum when the tubes may drift
    std::vector<Interval> profiles = {};  ///< for each free parameter, if asked for
};

struct FitResults {
    std::vector<CandidateFit> fits;
    std::vector<std::size_t> ranking;  ///< best first
    double dispersion = 1;             ///< as measured; a value below 1 is used as 1
    Columns bootstrap, pairs;          ///< the best candidate's parameters in each refit
};

void report_fit(const FitInputs& inputs, const FitResults& findings, Log& log, Outcome& outcome);

}  // namespace vivace::proliferation
