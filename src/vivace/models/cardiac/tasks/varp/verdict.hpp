#pragma once

#include "vivace/engine/output/outcome.hpp"
#include "vivace/engine/output/results_folder.hpp"
#include "vivace/models/cardiac/tasks/varp/scan.hpp"

namespace vivace::cardiac {

/// Fills in the outcome of a study, finished or not, and writes its circuits if there is a folder.
void give_verdict(const VarpSetup& setup, const std::vector<IntervalScan>& scans, const std::optional<Ecg>& ecg,
                  const Safeguards& safeguards, Outcome& outcome, ResultsFolder* folder);

}  // namespace vivace::cardiac
