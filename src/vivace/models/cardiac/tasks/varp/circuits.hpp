#pragma once

// The circuits and lesions of a pacing study, in its report and its files.

#include "vivace/engine/output/outcome.hpp"
#include "vivace/models/cardiac/tasks/varp/ablation.hpp"
#include "vivace/models/cardiac/tasks/varp/setup.hpp"

namespace vivace::cardiac {

/// Lists the distinct circuits in the results, and gives each a movie and an ECG. Without any, it shows the first
/// trial's ECG.
void show_circuits(const VarpSetup& setup, std::span<const RoundFindings> rounds, const std::optional<Ecg>& ecg,
                   Outcome& outcome);

void show_lesions(const VarpSetup& setup, std::span<const RoundFindings> rounds, Outcome& outcome);

/// Writes circuits.vtkhdf and lesions.vtx; or without a folder, gives the outcome their maps.
void write_circuits(const VarpSetup& setup, std::span<const RoundFindings> rounds, Outcome& outcome,
                    ResultsFolder* folder);

}  // namespace vivace::cardiac
