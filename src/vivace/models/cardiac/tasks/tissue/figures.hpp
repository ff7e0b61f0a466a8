#pragma once

#include "vivace/engine/output/figures.hpp"
#include "vivace/models/cardiac/tasks/tissue/results.hpp"

namespace vivace::cardiac {

/// The maps on the tissue's surface, the wave over time, and the probes' traces.
std::vector<Figure> tissue_figures(const TissueKeys& keys, const Findings& findings, const History& history);

}  // namespace vivace::cardiac
