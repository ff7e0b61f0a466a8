#pragma once

// What every kernel over cells is given.

#include "vivace/core/math.hpp"
#include "vivace/device/voxels.hpp"
#include "vivace/models/agents/state/biology.hpp"
#include "vivace/models/agents/state/cell_random.hpp"

namespace vivace::agents {

inline constexpr std::uint64_t no_cell = ~std::uint64_t{0};
inline constexpr double ball_factor = 4.1887902047863905;  ///< 4 pi / 3

VIVACE_INLINE double radius_of(double volume) {
    if (!(volume > 1e-30)) return 0;
    return math::exp(math::log(volume / ball_factor) * (1.0 / 3));
}

/// The columns of the cells' state. Those that a case has no use for are null.
struct CellViews {
    View<std::uint64_t> id;
    std::array<View<double>, 3> position;
    View<std::uint32_t> status;
    View<std::uint32_t> clock;  ///< phenotype steps in this phase
    View<double> fluid, nuclear, cytoplasm;
    View<double> goal;  ///< of the nuclear solid; for a necrotic cell, the volume at which it bursts
    View<float> radius, pressure;
    std::array<View<float>, 3> last_velocity, motility;
    View<double> damage, delivered;
    View<std::uint64_t> target;  ///< of its attack
    View<const View<double>> behaviors;

    VIVACE_INLINE Vec3 at(std::size_t i) const { return {position[0][i], position[1][i], position[2][i]}; }
    VIVACE_INLINE void put(std::size_t i, const Vec3& x) const {
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) position[axis][i] = x[axis];
    }
    VIVACE_INLINE Status status_of(std::size_t i) const { return {status[i]}; }
    VIVACE_INLINE double volume(std::size_t i) const { return fluid[i] + nuclear[i] + cytoplasm[i]; }
    VIVACE_INLINE void update_radius(std::size_t i) const { radius[i] = static_cast<float>(radius_of(volume(i))); }
    VIVACE_INLINE void scale_volume(std::size_t i, double by) const {
        fluid[i] *= by, nuclear[i] *= by, cytoplasm[i] *= by, goal[i] *= by;
        update_radius(i);
    }
    /// Gives a cell the compartments with which a type starts, at this multiple of its volume.
    VIVACE_INLINE void size_as(std::size_t i, const CellType& type, double multiple) const {
        fluid[i] = type.fluid;
        nuclear[i] = type.nuclear;
        cytoplasm[i] = type.cytoplasm;
        scale_volume(i, multiple);
    }
    VIVACE_INLINE bool can_be_damaged() const { return damage.data() != nullptr; }
};

VIVACE_INLINE Vec3 read_vector(const std::array<View<float>, 3>& columns, std::size_t i) {
    return {columns[0][i], columns[1][i], columns[2][i]};
}
VIVACE_INLINE void write_vector(const std::array<View<float>, 3>& columns, std::size_t i, const Vec3& value) {
    if (columns[0].data() == nullptr) return;
    VIVACE_UNROLL
    for (int axis = 0; axis < 3; ++axis) columns[axis][i] = static_cast<float>(value[axis]);
}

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
    std::int64_t overflowed_row;                             ///< the row of a broken one

    void operator+=(const StepCounters& other) {
        births += other.births, apoptoses += other.apoptoses, necroses += other.necroses, removed += other.removed;
        eaten += other.eaten, absorbed += other.absorbed;
        lists_expired += other.lists_expired, step_too_large += other.step_too_large, overflowed += other.overflowed;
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

    VIVACE_INLINE CellRandom random(std::size_t i) const { return {seed, cells.id[i], step}; }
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

    /// Raises a flag of the counters, without every cell's fighting for its cache line.
    VIVACE_INLINE static void raise(std::int64_t& flag) {
        if (atomic_load(flag) == 0) atomic_add(flag, 1);
    }
    VIVACE_INLINE void report_overflow(std::size_t i) const {
        if (atomic_add(counters->overflowed, 1) == 0) counters->overflowed_row = static_cast<std::int64_t>(i);
    }

    /// Gives a cell a type's behaviors and a fresh cycle. Its volume stays, and so do its conserved variables.
    VIVACE_INLINE void set_type(std::size_t i, int type, bool is_new = false) const {
        const Numbering& number = biology.number;
        cells.status[i] = Status::of(type, 0).word;
        cells.clock[i] = 0;
        cells.goal[i] = biology.types[type].nuclear;
        write_vector(cells.motility, i, {});
        if (cells.can_be_damaged()) cells.damage[i] = cells.delivered[i] = 0, cells.target[i] = no_cell;
        for (int which = 0; which < number.behaviors(); ++which) {
            const int column = biology.column[which];
            const bool kept = !is_new && which >= number.custom(0) && biology.conserved[which - number.custom(0)] != 0;
            if (column >= 0 && !kept) cells.behaviors[column][i] = biology.base_of(type, which);
        }
    }

    /// Calls `visit(column)` for each conserved variable.
    template <class Visit> VIVACE_INLINE void each_conserved(const Visit& visit) const {
        for (int variable = 0; variable < biology.number.customs; ++variable) {
            if (biology.conserved[variable] != 0)
                visit(cells.behaviors[biology.column[biology.number.custom(variable)]]);
        }
    }
};

}  // namespace vivace::agents
