#pragma once

#include "vivace/engine/output/outcome.hpp"
#include "vivace/engine/output/results_folder.hpp"
#include "vivace/models/cardiac/tasks/varp/ablation.hpp"
#include "vivace/models/cardiac/tasks/varp/setup.hpp"

namespace vivace::cardiac {

/// Fills in the outcome of a study, finished or not, and writes its circuits and lesions if there is a folder.
void give_verdict(const VarpSetup& setup, std::span<const RoundFindings> rounds, bool finished,
                  const std::optional<Ecg>& ecg, Outcome& outcome, ResultsFolder* folder);

}  // namespace vivace::cardiac
