#pragma once

// Cells as CSV text, which can be read again as a cells.csv.

#include "vivace/models/agents/tissue/tissue.hpp"

namespace vivace::agents {

/// A live cell's phase, or PhysiCell's code for a dead one.
inline int phase_code(Status status) { return status.is_dead() ? 100 + status.phase() - apoptotic : status.phase(); }

/// For records with a tissue's present columns. It needs the tissue no longer.
class CellTable {
public:
    explicit CellTable(const Tissue& tissue);

    std::string header() const;
    std::string lines(const Records& records) const;

private:
    void append_line(const Records& records, std::size_t row, std::string& text) const;

    Device device_;
    std::vector<Column> columns_;
    std::vector<std::string> types_;  // as fields of CSV
};

}  // namespace vivace::agents
