#pragma once

#include "vivace/study/sweep/table.hpp"

namespace vivace {

/// The runs whose traces the report overlays: a sample of those that it keeps, and a smaller one of those rejected.
std::vector<std::size_t> runs_to_trace(const SweepTable& table);

/// A figure for each quantity in those runs' traces.
std::vector<Figure> trace_figures(const Design& design, const SweepTable& table, const SweptCase& swept);

/// At most so many of the runs, from all over the list and in its order. No period of a grid is followed.
std::vector<std::size_t> sample_of(std::vector<std::size_t> runs, std::size_t most);

}  // namespace vivace
