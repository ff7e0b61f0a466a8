#pragma once

#include "vivace/engine/output/figures.hpp"
#include "vivace/io/text/csv.hpp"

namespace vivace::cardiac {

std::vector<Figure> ecg_figures(const Series& leads, const std::vector<Plot::Mark>& marks);

/// The voltage in each of a series' columns after the first.
Plot voltage_traces(const Series& traces);

}  // namespace vivace::cardiac
