#pragma once

#include "vivace/engine/case/drug.hpp"
#include "vivace/models/cardiac/ionic/cell_kind.hpp"

namespace vivace::cardiac {

/// Drugs as a heart sees them. A run lasts seconds, so their levels are those of one moment.
struct Medication {
    std::vector<Drug> drugs;
    double time = 0;

    /// Adds its keys to the case's own.
    void declare(Keys& keys);
    /// Against the model of the cells that will be treated.
    void check(const IonicModel& model, Problems& problems) const;
    /// The part of that for their tables.
    void check_potencies(const IonicModel& model, Problems& problems) const;
    /// Says which drugs have no effect.
    void warn(Log& log) const;
    /// Says which channels of their tables the model lacks.
    void warn_of_channels(const IonicModel& model, Log& log) const;

    /// The cell with each blocked conductance times 1 / (1 + (level / ic50)^hill), for every drug.
    CellKind treated(CellKind cell) const;
};

}  // namespace vivace::cardiac
