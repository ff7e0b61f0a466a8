#pragma once

// The kernels that put cells into a tissue: from the case, from another run, or from before a change.

#include "vivace/models/agents/domain/decomposition.hpp"
#include "vivace/models/agents/setup/sites.hpp"

namespace vivace::agents {

struct PlacedCells {
    std::int64_t own = 0, all = 0;  ///< on this rank, and on any

    VIVACE_INLINE PlacedCells& operator+=(const PlacedCells& other) {
        own += other.own;
        all += other.all;
        return *this;
    }
};

/// Counts a group's cells, and, given a cursor, makes this rank's.
struct PlaceCells {
    TissueView tissue;
    Sites sites;
    BoxMap decomposition;
    int rank;
    std::int64_t* next_row;

    VIVACE_INLINE PlacedCells operator()(std::size_t site) const {
        ListedCell cell{};
        if (!sites.cell_at(site, tissue.space, tissue.seed, cell)) return {};
        const bool is_own = decomposition.owner(cell.x) == rank;
        if (is_own && next_row != nullptr) make(atomic_add(*next_row, 1), site, cell);
        return {.own = is_own ? 1 : 0, .all = 1};
    }

    VIVACE_INLINE void make(std::size_t i, std::size_t site, const ListedCell& cell) const {
        const CellViews& cells = tissue.cells;
        const CellType& type = tissue.biology.types[cell.type];
        cells.id[i] = sites.first_id + site;
        cells.put(i, cell.x);
        tissue.start_cycle(i, cell.type);
        tissue.reset_behaviors(i, false);
        cells.size_as(i, type, cell.volume > 0 ? cell.volume / type.volume() : 1);
        for (int k = 0; k < sites.behavior_count; ++k) {
            const double value = sites.values[site * sites.behavior_count + k];
            if (!std::isnan(value)) cells.behaviors[tissue.biology.column[sites.behaviors[k]]][i] = value;
        }
    }
};

/// Fits the cells of another run, from row `first` on, to this case. Those before it move their ids out of the way.
/// Counts the cells that lie well beyond its walls.
struct FitStoredCells {
    TissueView tissue;
    std::size_t first;
    std::uint64_t id_shift;
    double clock_ratio;  ///< of the stored phenotype step to this one

    VIVACE_INLINE std::int64_t operator()(std::size_t i) const {
        if (i < first) {
            tissue.cells.id[i] += id_shift;
            return 0;
        }
        const bool is_outside = tissue.space.shuts_out(tissue.cells.at(i));
        fit(i);
        return is_outside ? 1 : 0;
    }

    VIVACE_INLINE void fit(std::size_t i) const {
        const CellViews& cells = tissue.cells;
        const Status status = cells.status_of(i);
        cells.put(i, tissue.space.wrapped(cells.at(i)));
        tissue.reset_behaviors(i, false);
        if (!status.is_dead() && status.phase() >= tissue.type_of(i).phases)
            return tissue.start_cycle(i, status.type());
        cells.status[i] = Status::of(status.type(), status.phase()).word;
        cells.clock[i] = static_cast<std::uint32_t>(std::llrint(cells.clock[i] * clock_ratio));
        if (status.is_dead()) tissue.stop_exchange(i);
    }
};

/// Brings a cell up to date with a case that has changed in mid-run.
struct UpdateChangedCell {
    TissueView tissue;
    View<const std::uint8_t> takes_base;  ///< by type, then behavior: whether the cell's own value is out of date

    VIVACE_INLINE void operator()(std::size_t i) const {
        const Biology& biology = tissue.biology;
        const Status status = tissue.cells.status_of(i);
        const auto update = [&](int which, double share) {
            if (takes_base[status.type() * biology.number.behaviors() + which] != 0)
                tissue.cells.behaviors[biology.column[which]][i] = share * biology.base_of(status.type(), which);
        };
        for (int which = 0; which < biology.number.behaviors(); ++which) update(which, 1);
        for (int substance = 0; substance < biology.number.substances && status.is_dead(); ++substance) {
            for (const auto which : {behavior::secretion, behavior::uptake, behavior::net_export})
                update(biology.number.of(which, substance), TissueView::after_death(which));
        }
        if (tissue.cells.can_be_damaged() && !tissue.type_of(i).may_eat_or_attack) tissue.cells.target.clear(i);
    }
};

}  // namespace vivace::agents
