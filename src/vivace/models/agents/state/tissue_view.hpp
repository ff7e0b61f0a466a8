#pragma once

// What every kernel over cells is given.

#include "vivace/device/voxels.hpp"
#include "vivace/models/agents/state/cell_random.hpp"
#include "vivace/models/agents/state/cell_views.hpp"

namespace vivace::agents {

/// A substance, where this rank's cells can be.
struct FieldView {
    View<const double> values;
    Layout layout;

    VIVACE_INLINE double at(const Int3& voxel) const { return values[layout.index(voxel)]; }

    /// By central differences; one-sided at a face.
    VIVACE_INLINE Vec3 gradient(const Int3& voxel, const Space& space) const {
        Vec3 slope{};
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const int last = space.voxels[axis] - 1;
            if (last == 0) continue;
            const bool wraps = space.is_periodic();
            Int3 below = voxel;
            Int3 above = voxel;
            below[axis] = voxel[axis] > 0 ? voxel[axis] - 1 : wraps ? last : 0;
            above[axis] = voxel[axis] < last ? voxel[axis] + 1 : wraps ? 0 : last;
            slope[axis] = (at(above) - at(below)) / ((wraps ? 2 : above[axis] - below[axis]) * space.voxel);
        }
        return slope;
    }
};

/// What kernels count, for the host to read after them.
struct StepCounters {
    std::int64_t births, apoptoses, necroses, removed, eaten, absorbed;
    std::int64_t lists_expired, step_too_large, overflowed;  ///< above zero if any cell has
    std::int64_t overflowed_row;                             ///< of one whose velocity or volume has overflowed

    void operator+=(const StepCounters& other) {
        births += other.births;
        apoptoses += other.apoptoses;
        necroses += other.necroses;
        removed += other.removed;
        eaten += other.eaten;
        absorbed += other.absorbed;
        lists_expired += other.lists_expired;
        step_too_large += other.step_too_large;
        overflowed += other.overflowed;
    }
};

struct TissueView {
    Space space;
    Biology biology;
    CellViews cells;
    View<const FieldView> fields;
    StepCounters* counters;
    std::uint64_t seed;
    std::uint32_t step;
    double time;

    VIVACE_INLINE CellRandom random(std::size_t i) const { return {.seed = seed, .id = cells.id[i], .step = step}; }
    VIVACE_INLINE const CellType& type_of(std::size_t i) const { return biology.types[cells.status_of(i).type()]; }

    VIVACE_INLINE double behavior(std::size_t i, int which) const {
        const int column = biology.column[which];
        return column >= 0 ? cells.behaviors[column][i] : biology.base_of(cells.status_of(i).type(), which);
    }

    /// The share of secretion, uptake or export that death leaves.
    VIVACE_INLINE static double after_death(behavior::OfSubstance which) {
        return which == behavior::uptake ? 0.1 : which == behavior::secretion || which == behavior::net_export ? 0 : 1;
    }
    VIVACE_INLINE void stop_exchange(std::size_t i) const {
        const Numbering& number = biology.number;
        for (int substance = 0; substance < number.substances; ++substance) {
            for (int k = 0; k < behavior::per_substance; ++k) {
                const auto which = static_cast<behavior::OfSubstance>(k);
                const int column = biology.column[number.of(which, substance)];
                if (column >= 0) cells.behaviors[column][i] *= after_death(which);
            }
        }
    }
    /// A per-cell value was changed when the cell died, and rules may have changed it since.
    VIVACE_INLINE double exchange_rate(std::size_t i, behavior::OfSubstance which, int substance) const {
        const int number = biology.number.of(which, substance);
        const bool scales = biology.column[number] < 0 && cells.status_of(i).is_dead();
        return behavior(i, number) * (scales ? after_death(which) : 1);
    }

    /// Raises one of the flags among the counters, without every cell's fighting for its cache line.
    VIVACE_INLINE static void raise(std::int64_t& flag) {
        if (atomic_load(flag) == 0) atomic_add(flag, 1);
    }
    VIVACE_INLINE void report_overflow(std::size_t i) const {
        if (atomic_add(counters->overflowed, 1) == 0) counters->overflowed_row = static_cast<std::int64_t>(i);
    }

    /// Gives a cell its type's behaviors.
    VIVACE_INLINE void reset_behaviors(std::size_t i, bool keeps_conserved) const {
        const int type = cells.status_of(i).type();
        for (int which = 0; which < biology.number.behaviors(); ++which) {
            if (biology.column[which] < 0) continue;
            const ColumnView& column = cells.behaviors[biology.column[which]];
            if (!keeps_conserved || !column.is_conserved) column[i] = biology.base_of(type, which);
        }
    }

    VIVACE_INLINE void start_cycle(std::size_t i, int type) const {
        cells.status[i] = Status::of(type, 0).word;
        cells.clock[i] = 0;
        cells.goal[i] = biology.types[type].nuclear;
    }

    /// Gives a cell a type's behaviors and a fresh cycle. Its volume stays, and unless it is new, its conserved
    /// variables.
    VIVACE_INLINE void set_type(std::size_t i, int type, bool is_new = false) const {
        start_cycle(i, type);
        cells.reset(i, Column::on_type_change);
        reset_behaviors(i, !is_new);
    }
};

}  // namespace vivace::agents
