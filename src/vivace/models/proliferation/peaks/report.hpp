#pragma once

#include "vivace/models/proliferation/peaks/plate.hpp"

namespace vivace {
struct Outcome;
}  // namespace vivace

namespace vivace::proliferation {

/// What was found in one well; nothing in one that failed.
struct WellResult {
    Minimum best;
    std::vector<Interval> intervals;  ///< of each index
};

void report_peaks(const PeaksParameters& parameters, const Plate& plate, const std::vector<WellResult>& findings,
                  Log& log, Outcome& outcome);

}  // namespace vivace::proliferation
