#pragma once

#include "vivace/models/cardiac/surface.hpp"
#include "vivace/models/cardiac/tissue_simulation.hpp"

namespace vivace::cardiac {

/// What a tissue run has found, collected on the root.
struct Findings {
    double time;
    const Safeguards& safeguards;
    const Probes& probes;
    const Ecg::Recording& recording;
    std::vector<BeatTimes> beats;  ///< the latest, and then each kept one
    std::vector<std::int32_t> activations;
};

/// Fills in the outcome, and writes the maps, the traces and openCARP's files.
void conclude_tissue(const TissueCase& parameters, const Findings& findings, const History& history, Outcome& outcome);

/// A field of times, with NaN for "never" too.
std::vector<float> known_times(const Tissue& tissue, const std::vector<double>& times);

}  // namespace vivace::cardiac
