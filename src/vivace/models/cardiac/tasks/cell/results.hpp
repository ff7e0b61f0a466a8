#pragma once

#include "vivace/engine/case/batch.hpp"
#include "vivace/engine/run/simulation.hpp"
#include "vivace/models/cardiac/tasks/cell/keys.hpp"

namespace vivace::cardiac {

/// What a paced cell has come to, by either kind of step.
struct CellResults {
    Biomarkers last;
    std::vector<double> earlier;  ///< the APD90 of the beats before the last
    int earlier_abnormal;
    CellState state;

    /// As summary.json has them.
    Json tree(const CellKind& cell) const;
    /// The same numbers in a row, and their names.
    std::vector<double> values(const CellKind& cell) const;
    FlatResults::Names names(const CellKind& cell) const;
};

/// A row of series.csv.
Simulation::Row series_row(const CellKind& cell, const CellState& state, const std::vector<std::string>& currents);

/// Gives the answer, the results and the figures. The last beat's period began at `start`; where `trace` lacks it, or
/// its calcium, the series stands in.
void conclude_cell(const CellResults& results, const CellKind& cell, double start, const BeatTrace& trace,
                   const Series& series, Outcome& outcome);

}  // namespace vivace::cardiac
