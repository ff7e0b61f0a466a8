#pragma once

#include "vivace/engine/case/drug.hpp"
#include "vivace/models/cardiac/ionic/cell_keys.hpp"

namespace vivace::cardiac {

/// Drugs as a heart sees them. A run lasts seconds, so their levels are those of one moment.
struct Medication {
    std::vector<Drug> drugs;
    double time = 0;

    /// Adds its keys to the case's own.
    void declare(Keys& keys);
    /// Against one of the cells that will be treated.
    void check(CellKeys cell, Problems& problems) const;

    /// The cell with each blocked conductance times 1 / (1 + (level / ic50)^hill), for every drug.
    CellKeys treated(CellKeys cell) const;
};

}  // namespace vivace::cardiac
