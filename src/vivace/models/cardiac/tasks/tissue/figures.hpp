#pragma once

#include "vivace/engine/output/figures.hpp"
#include "vivace/models/cardiac/tasks/tissue/results.hpp"

namespace vivace::cardiac {

/// The maps on the tissue's surface, the wave over time, and the probes' traces.
std::vector<Figure> tissue_figures(const TissueCase& parameters, const Findings& findings, const History& history);

/// The voltage in each of a series' columns after the first.
Plot voltage_traces(const Series& traces);

}  // namespace vivace::cardiac
