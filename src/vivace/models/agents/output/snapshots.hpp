#pragma once

// The cells themselves, in the results folder. Each output has a file in frames/ with a section through the tissue, and
// perhaps another with all its cells, which lasts until they are in cells.vtkhdf. Where `folder` is a pointer, it is
// null on all ranks but the root.

#include "vivace/engine/output/results_folder.hpp"
#include "vivace/models/agents/output/cross_section.hpp"
#include "vivace/models/agents/tissue/tissue.hpp"

namespace vivace::agents {

/// Collective.
void write_frame(Tissue& tissue, const Vec3& centroid, bool all_cells, std::size_t output, ResultsFolder* folder);
CrossSection read_section(const ResultsFolder& folder, std::size_t output);

/// The columns that the cells had up to a change. The frames until then hold records of those.
struct EarlierColumns {
    double until;
    std::vector<std::string> names;
};

/// Writes final_cells.csv and cells.vtkhdf. `times` are those of the outputs. Collective.
void write_last_cells(Tissue& tissue, const std::vector<double>& times, const std::vector<EarlierColumns>& earlier,
                      ResultsFolder* folder);
/// For a run in memory: the text of final_cells.csv on the root, and only its header elsewhere. Collective.
std::string last_cells_table(Tissue& tissue);
/// Throws InputError if the cells that were written at one of these outputs are nowhere now.
void require_written_cells(const std::vector<double>& times, const ResultsFolder& folder);
/// Removes what a killed run wrote after its last checkpoint.
void remove_frames_from(std::size_t output, ResultsFolder& folder);

/// Collective.
void write_lineage(Tissue& tissue, ResultsFolder* folder);

}  // namespace vivace::agents
