#pragma once

#include "vivace/engine/state/state_array.hpp"
#include "vivace/io/hdf5/vtkhdf.hpp"
#include "vivace/models/agents/setup/compiled_model.hpp"
#include "vivace/models/agents/substances/patches.hpp"
#include "vivace/numerics/grid/grid.hpp"

namespace vivace::agents {

/// Large grids of the implicit solver are shared out over the ranks, and solved by multigrid. Every rank holds the
/// whole of any other. That goes by the case alone, so the number of ranks changes no bit.
bool is_shared_out(const SubstanceKeys& keys, const Space& space);

/// A substance's levels. Its subclasses are the solvers. Calls that are not const, but for state(), are collective.
class Substance {
public:
    Substance(const CompiledModel& model, int index, Device device, const Communicator& ranks);
    virtual ~Substance() = default;

    /// The work that comes before the phenotype and the mechanics of a step, and the work after them.
    /// `cells` counts this rank's.
    virtual void before_cells(const TissueView& tissue, std::size_t cells) = 0;
    virtual void after_cells(const TissueView& /*tissue*/, std::size_t /*cells*/) {}

    /// Says in which voxels each rank's cells can be.
    void set_windows(const std::vector<Box>& windows);
    /// Valid in this rank's window, until the next step.
    FieldView view() const;

    struct Summary {
        double min, mean, max, total;
    };
    Summary summary() const;
    /// This rank's voxels.
    Field field() const { return {{own_.name, own_.keys.unit}, grid_.rounded(level_), grid_.own()}; }
    bool is_whole() const { return !shared_out_; }
    StateArray array() const { return state_array("substance." + own_.name, grid_, level_); }
    /// After restoring, set_windows() must come first.
    void state(Archive& archive, const std::string& prefix);
    static void list(Archive& archive, const std::string& prefix, const std::string& name,
                     std::span<const std::uint64_t> voxels, std::vector<double>& levels);

protected:
    /// With a drug's mean level over a step.
    FixedFaces faces_during(double start, double length) const;
    void hold(const FixedFaces& faces);
    Patches owned_patches() const;
    void fetch_window();

    const CompiledModel& model_;
    const CompiledSubstance& own_;
    int index_;
    Device device_;
    const Communicator& ranks_;
    bool shared_out_;
    Grid<double> grid_;
    GridField<double> level_;
    Patches windows_;
    bool restored_ = true;  ///< or new: nothing that follows from the cells is current

private:
    std::pair<std::size_t, std::size_t> share_of_whole() const;

    Buffer<HeldVoxel> held_;
    Buffer<double> window_;
};

std::unique_ptr<Substance> make_implicit(const CompiledModel& model, int index, Device device,
                                         const Communicator& ranks);
/// The lod or the explicit solver.
std::unique_ptr<Substance> make_substepped(const CompiledModel& model, int index, Device device,
                                           const Communicator& ranks);

}  // namespace vivace::agents
