#pragma once

// Cells as CSV text, which can be read again as a cells.csv.

#include "vivace/models/agents/tissue/tissue.hpp"

namespace vivace::agents {

/// A live cell's phase, or PhysiCell's code for a dead one.
inline int phase_code(Status status) { return status.is_dead() ? 100 + status.phase() - apoptotic : status.phase(); }

std::string cell_table_header(const Cells& cells);
/// Appends a line for each record, which must have the tissue's present columns.
void append_cell_lines(Tissue& tissue, const Records& records, std::string& text);

}  // namespace vivace::agents
