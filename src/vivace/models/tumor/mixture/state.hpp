#pragma once

#include "vivace/engine/state/archive.hpp"
#include "vivace/engine/state/state_array.hpp"
#include "vivace/models/tumor/equations/solutes.hpp"
#include "vivace/models/tumor/grid/space.hpp"
#include "vivace/models/tumor/mixture/inputs.hpp"

namespace vivace::tumor {

inline Walls open_walls(const Domain& grid) {
    Walls open{};
    for (int axis = 0; axis < 3; ++axis) open[axis] = {grid.is_open(axis, 0), grid.is_open(axis, 1)};
    return open;
}

/// The part of a state that is not fields.
struct Progress {
    double time = 0, last_step = 0;
    double fastest_rate = 0;  ///< of flow, growth or loss in the last step, in 1/day
    std::int64_t steps = 0, last_cycles = 0, fractions_given = 0;
    /// Whether keys have changed since the last step. The solves' last results are then poor first guesses.
    bool just_changed = false;
    /// The sum of the tumor's fraction over the voxels, as growth and outflow account for it, and its highest value.
    double ledger = 0, ledger_peak = 0;
};

/// All that one step hands to the next, and the two grids that it lies on: the tissue's, and the solutes', which is
/// the same or has twice the spacing.
template <class Space> class State : public Stateful, public Progress {
public:
    using Real = typename Space::Real;

    State(const Parameters& parameters, const Inputs& inputs, const Context& context);

    void state(Archive& archive) override;
    std::vector<StateArray> arrays();
    /// Lets the blocks follow the tissue, if there are blocks. Collective.
    void regrid();
    /// Does work that may change all but the blocks, and then puts the state back.
    void tentatively(const std::function<void()>& work);

    Space& space() { return *space_; }
    Space& solute_space() { return coarse_ ? *coarse_ : *space_; }
    std::int64_t cycles() const { return space_->cycles + (coarse_ ? coarse_->cycles : 0); }

    /// For temporaries of the solutes' grid.
    Workspace<Real> workspace() { return {solute_space(), space()}; }
    /// A field of the tissue's grid on the solutes', and the other way.
    View<Real> coarsened(View<Real> field, Workspace<Real>& work);
    GridField<Real> refined(View<Real> field);
    /// Readies fields of the solutes' grid for a Sampler. A uniform grid reads them where they are; on blocks, whose
    /// parents may be another rank's, they become refined copies in `copies`.
    Sampler<Real> sampler(std::span<View<Real>> fields, std::vector<GridField<Real>>& copies);
    Solutes<Real> solute_views();

    Tissue<Real> tissue;
    GridField<Real> pressure, tumor_potential, matrix_potential;
    // On the solutes' grid. Those that a case does not need are empty.
    std::array<GridField<Real>, solute_count> solutes;
    GridField<Real> elastic_potential;
    GridVector<Real> displacement;

private:
    using Named = std::vector<std::pair<std::string, GridField<Real>*>>;
    /// Besides the tissue.
    Named fine_fields();
    Named solute_fields();
    void adopt(std::unique_ptr<Space> space);
    /// All fields but the tissue, as the first guesses of their solves.
    void reset_first_guesses();
    void exchange_grid(Archive& archive);
    void exchange_t_cells(Archive& archive);
    void exchange_stride(Archive& archive) const;
    void exchange_change(Archive& archive);

    const Parameters& parameters_;
    const Inputs& inputs_;
    std::unique_ptr<Space> space_, coarse_;
};

}  // namespace vivace::tumor
