#pragma once

#include "vivace/core/vec3.hpp"
#include "vivace/numerics/blocks/mesh.hpp"
#include "vivace/numerics/blocks/rules.hpp"
#include "vivace/numerics/grid/stencils.hpp"

namespace vivace {

/// Fields and loops on a block-refined grid, with the manners of a uniform one. A field is its leaves: kernels run on
/// those, and what a finer block covers is filled with means whenever ghosts are. Blocks, their order and the sums over
/// them depend on the tree alone, so results have the same bits on any device and any number of ranks.
/// Defined for float and double.
template <class Number> class BlockGrid : public BlockMesh {
public:
    using Real = Number;
    static constexpr bool is_uniform = false;

    /// `spacing` is the finest level's.
    BlockGrid(Device device, const Communicator& ranks, BlockTree tree, double spacing);
    /// Without the finest level.
    BlockGrid coarser() const { return {device(), ranks(), tree().without_finest(), 2 * spacing_}; }

    double spacing() const { return spacing_; }
    double spacing(int level) const { return spacing_ * (1 << (finest() - level)); }
    Spacing<Real> spacings() const { return {Real(1 / (spacing_ * whole().end[0]))}; }

    /// A field that holds whatever its last user left in it.
    GridField<Real> scratch();
    GridField<Real> zeros();
    GridField<Real> copy_of(View<const Real> field);
    /// Copies the levels from `first` up to `end`.
    void copy(View<const Real> from, View<Real> to, int first, int end) const;
    /// Frees the scratch fields that are not in use.
    void release_scratch() { pool_->clear(); }

    /// K fields from the K numbers that `values(center)` gives.
    template <std::size_t K, class Values> std::array<GridField<Real>, K> fields_of(const Values& values) {
        std::array<std::vector<Real>, K> all;
        all.fill(std::vector<Real>(field_size()));
        const std::span<const Block> blocks = own().host;
        parallel_for(device(), blocks.size(), [&](std::size_t i) {
            const Block& block = blocks[i];
            block.box.each([&](const Int3& p) {
                const std::array<double, K> here = values(center_of(block.level, p));
                for (std::size_t k = 0; k < K; ++k) all[k][block.layout.index(p)] = static_cast<Real>(here[k]);
            });
        });
        std::array<GridField<Real>, K> fields;
        for (std::size_t k = 0; k < K; ++k) (fields[k] = scratch()).buffer().upload(all[k]);
        return fields;
    }
    Vec3 center_of(int level, const Int3& voxel) const;

    /// This rank's leaves: a number for each that no other has, and their values in that order.
    std::vector<std::uint64_t> ids() const;
    std::vector<Real> download(const GridField<Real>& field) const;
    void upload(GridField<Real>& field, const std::vector<Real>& values) const;
    /// The center of the i-th of them.
    Vec3 center_of(std::size_t leaf) const;
    /// The values of the leaves that hold a few voxels of the finest level, on every rank.
    std::vector<double> probe(const GridField<Real>& field, const std::vector<Int3>& voxels) const;
    /// A box of one level, x varying fastest, on the root: finer leaves as means, and coarser ones repeated.
    std::vector<float> picture(View<Real> field, int level, const Box& box) const;

    void exchange(const Ghosts<Real>& ghosts) const;
    /// For ghosts that are current, but for the kind of their seams.
    void redo_seams(const Ghosts<Real>& ghosts) const { exchange(ghosts); }
    /// Fills what is covered with the means of what covers it.
    void average_down(const Bundle<Real>& fields) const;
    void fill(const GhostRoutes& routes, const Bundle<Real>& fields, typename Ghosts<Real>::Seam seam) const;

    /// A field of the coarser() grid that stands for this one. It may be `field` itself, and `spare()` gives another.
    template <class Spare> View<Real> coarsened(View<Real> field, const BlockGrid& /*coarse*/, const Spare& /*spare*/) {
        average_down(Bundle<Real>::only(field));
        return field;
    }
    /// The other way, trilinear.
    GridField<Real> refined(View<Real> field, const BlockGrid& coarse);

    template <class Kernel> void for_each(const Kernel& kernel) const {
        for_each_block(device(), own(), BlockPart::leaves, kernel);
    }
    template <class Kernel> void for_each(const Ghosts<Real>& ghosts, const Kernel& kernel) const {
        exchange(ghosts);
        for_each(kernel);
    }
    /// Over all ranks. Sums are by volume, in units of the finest voxel.
    template <class Kernel> TotalsOf<Kernel> reduce(const Kernel& kernel) const {
        return all_sum(ranks(), reduce_blocks(device(), own(), kernel));
    }

    /// See OnFaces. A coarse face under or beside fine ones holds their mean.
    template <class Rule> GridVector<Real> on_faces(const Rule& rule) {
        GridVector<Real> faces;
        for (int axis = 0; axis < dimensions(); ++axis) faces[axis] = scratch();
        for_each_block(device(), own(), BlockPart::faces, OnFaces<Rule>{rule, faces});
        average_faces_down(faces);
        return faces;
    }

    /// See Balance.
    template <class Law> auto balance(const Ghosts<Real>& ghosts, const Law& law) {
        exchange(ghosts);
        Balance<Law> kernel{law, spacings()};
        std::array<GridField<Real>, Law::count> seams;
        for (int k = 0; k < Law::count; ++k) kernel.seams[k] = seams[k] = zeros();
        for (int axis = 0; axis < dimensions(); ++axis) {
            for (const Route* route : {&routes().seams[axis].from_coarse, &routes().seams[axis].from_fine}) {
                route->run(SeamRule<Law>{law, axis}, Bundle<Real>::of(std::span(seams)), Arrival::add);
            }
        }
        if constexpr (ReducingKernel<Balance<Law>>) {
            return reduce(kernel);
        } else {
            for_each(kernel);
        }
    }

private:
    /// Calls `visit(block, voxel)` on this rank's leaves.
    template <class Visit> void each_leaf(const Visit& visit) const;
    void average_faces_down(const std::array<View<Real>, 3>& faces) const;

    double spacing_;
    std::shared_ptr<typename GridField<Real>::Pool> pool_;
};

}  // namespace vivace
