#pragma once

// The cells themselves, in the results folder. Each output has a file in frames/, with a cut through the tissue and
// perhaps all its cells; cells.vtkhdf and the report's cut-away are made from those.

#include "vivace/engine/results_folder.hpp"
#include "vivace/models/agents/tissue.hpp"

namespace vivace::agents {

/// Every cell on the root, sorted by id. Collective.
Records gather_cells(Tissue& tissue);

/// With a header, and readable as a cells.csv.
std::string cells_csv(Tissue& tissue, const Records& cells);

/// Cells in the plane through the centroid.
struct Cut {
    std::vector<float> x, y, radius, type, phase, pressure, volume;
};

/// Collective. `folder` is null on all ranks but the root.
void write_frame(Tissue& tissue, const Point& centroid, bool all_cells, std::size_t output, ResultsFolder* folder);
Cut read_cut(const ResultsFolder& folder, std::size_t output);

/// Writes final_cells.csv and cells.vtkhdf. `times` are those of the outputs.
void write_last_cells(Tissue& tissue, const Records& cells, const std::vector<double>& times, ResultsFolder& folder);
/// Removes what a killed run wrote after its last checkpoint.
void remove_frames_from(std::size_t output, ResultsFolder& folder);

std::string lineage_csv(std::vector<Birth> births, double dt);

}  // namespace vivace::agents
