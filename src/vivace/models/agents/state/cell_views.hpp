#pragma once

#include "vivace/core/math.hpp"
#include "vivace/core/vec3.hpp"
#include "vivace/models/agents/state/biology.hpp"
#include "vivace/models/agents/state/columns.hpp"

namespace vivace::agents {

inline constexpr double ball_factor = 4.1887902047863905;  ///< 4 pi / 3

VIVACE_INLINE double radius_of(double volume) {
    if (!(volume > 1e-30)) return 0;
    return math::exp(math::log(volume / ball_factor) * (1.0 / 3));
}

/// What every cell has. These come first in a record, where Records::Word names their places.
struct CoreColumns {
    View<std::uint64_t> id;
    std::array<View<double>, 3> position;
    View<std::uint32_t> status;
    View<std::uint32_t> clock;  ///< phenotype steps in this phase
    View<double> fluid, nuclear, cytoplasm;
    View<double> goal;  ///< of the nuclear solid; for a necrotic cell, the volume at which it bursts
    View<float> radius, pressure;
    std::array<View<float>, 3> last_velocity;

    void declare(Columns& columns) {
        columns.add("id", id);
        columns.add("", position);
        columns.add("status", status);
        columns.add("clock", clock);
        columns.add("fluid", fluid);
        columns.add("nuclear", nuclear);
        columns.add("cytoplasm", cytoplasm);
        columns.add("goal", goal);
        columns.add("radius", radius);
        columns.add("pressure", pressure);
        columns.add("velocity_", last_velocity, Column::in_daughter);
    }
};

struct MotilityColumns {
    std::array<View<float>, 3> motility;  ///< the velocity of its own migration

    void declare(Columns& columns) { columns.add("motility_", motility, Column::on_type_change); }
};

struct DamageColumns {
    View<double> damage, delivered;
    Link target;  ///< of its attack

    void declare(Columns& columns) {
        columns.add("damage", damage).reset(Column::on_type_change).in_tables("1");
        columns.add("damage delivered", delivered).reset(Column::on_type_change).in_tables("1");
        columns.add("target", target);
    }
};

/// The groups that kernels of several stages share, and a table of all columns. Those that a case lacks are null.
struct CellViews : CoreColumns, MotilityColumns, DamageColumns {
    View<const ColumnView> columns;
    int column_count;
    View<const ColumnView> behaviors;  ///< the part of that table which Biology::column counts in

    VIVACE_INLINE Vec3 at(std::size_t i) const { return {position[0][i], position[1][i], position[2][i]}; }
    VIVACE_INLINE void put(std::size_t i, const Vec3& x) const {
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) position[axis][i] = x[axis];
    }
    VIVACE_INLINE Status status_of(std::size_t i) const { return {status[i]}; }
    VIVACE_INLINE double volume(std::size_t i) const { return fluid[i] + nuclear[i] + cytoplasm[i]; }
    VIVACE_INLINE void update_radius(std::size_t i) const { radius[i] = static_cast<float>(radius_of(volume(i))); }
    VIVACE_INLINE void scale_volume(std::size_t i, double by) const {
        fluid[i] *= by;
        nuclear[i] *= by;
        cytoplasm[i] *= by;
        goal[i] *= by;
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

    /// Gives the initial values to the columns that ask for that on this event.
    VIVACE_INLINE void reset(std::size_t i, Column::Reset event) const {
        for (int k = 0; k < column_count; ++k) {
            if ((columns[k].resets & event) != 0) columns[k].reset(i);
        }
    }
    /// Calls `visit(column)` for each conserved amount.
    template <class Visit> VIVACE_INLINE void each_conserved(const Visit& visit) const {
        for (int k = 0; k < column_count; ++k) {
            if (columns[k].is_conserved) visit(columns[k]);
        }
    }
};

VIVACE_INLINE Vec3 read_vector(const std::array<View<float>, 3>& columns, std::size_t i) {
    return {columns[0][i], columns[1][i], columns[2][i]};
}
VIVACE_INLINE void write_vector(const std::array<View<float>, 3>& columns, std::size_t i, const Vec3& value) {
    if (columns[0].data() == nullptr) return;
    VIVACE_UNROLL
    for (int axis = 0; axis < 3; ++axis) columns[axis][i] = static_cast<float>(value[axis]);
}

}  // namespace vivace::agents
