#pragma once

// The cells themselves, in the results folder. Each output has a file in frames/, with a cut through the tissue and
// perhaps all its cells; cells.vtkhdf and the report's cut-away are made from those. The root writes them, and
// takes the other ranks' cells a piece at a time. Where `folder` is a pointer, it is null on those ranks.

#include "vivace/engine/output/results_folder.hpp"
#include "vivace/models/agents/tissue/tissue.hpp"

namespace vivace::agents {

/// This rank's cells, sorted by id. Collective.
Records own_cells(Tissue& tissue);

/// Cells in the plane through the centroid.
struct CrossSection {
    std::vector<float> x, y, radius, type, phase, pressure, volume;
};

/// Collective.
void write_frame(Tissue& tissue, const Vec3& centroid, bool all_cells, std::size_t output, ResultsFolder* folder);
CrossSection read_section(const ResultsFolder& folder, std::size_t output);

/// Writes final_cells.csv and cells.vtkhdf. `times` are those of the outputs. Collective.
void write_last_cells(Tissue& tissue, const std::vector<double>& times, ResultsFolder* folder);
/// Removes what a killed run wrote after its last checkpoint.
void remove_frames_from(std::size_t output, ResultsFolder& folder);

/// Collective.
void write_lineage(Tissue& tissue, ResultsFolder* folder);

}  // namespace vivace::agents
