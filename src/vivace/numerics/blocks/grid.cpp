#include "vivace/numerics/blocks/grid.hpp"

namespace vivace {

template <class Real>
BlockGrid<Real>::BlockGrid(Device device, const Communicator& ranks, BlockTree tree, double spacing)
    : BlockMesh(device, ranks, std::move(tree)),
      spacing_(spacing),
      pool_(std::make_shared<typename GridField<Real>::Pool>()) {}

template <class Real> GridField<Real> BlockGrid<Real>::scratch() {
    if (pool_->empty()) pool_->emplace_back(device(), field_size());
    GridField<Real> field(std::move(pool_->back()), pool_);
    pool_->pop_back();
    return field;
}

template <class Real> GridField<Real> BlockGrid<Real>::zeros() {
    GridField<Real> field = scratch();
    field.buffer().zero();
    return field;
}

template <class Real> GridField<Real> BlockGrid<Real>::copy_of(View<const Real> field) {
    GridField<Real> result = scratch();
    copy(field, result, 0, finest() + 1);
    return result;
}

template <class Real> void BlockGrid<Real>::copy(View<const Real> from, View<Real> to, int first, int end) const {
    const std::size_t start = start_of(first);
    own_on_device().memory().copy(to.data() + start, from.data() + start, (start_of(end) - start) * sizeof(Real));
}

template <class Real> Vec3 BlockGrid<Real>::center_of(int level, const Int3& voxel) const {
    Vec3 center{};
    for (int axis = 0; axis < dimensions(); ++axis) center[axis] = (voxel[axis] + 0.5) * spacing(level);
    return center;
}

template <class Real> template <class Visit> void BlockGrid<Real>::each_leaf(const Visit& visit) const {
    for (const Block& block : own().host) {
        each_box(block, BlockPart::leaves, [&](const Box& box) { box.each([&](const Int3& p) { visit(block, p); }); });
    }
}

template <class Real> std::vector<std::uint64_t> BlockGrid<Real>::ids() const {
    std::vector<std::uint64_t> found;
    each_leaf([&](const Block& block, const Int3& p) {
        found.push_back(block.level * whole().size() + tree().whole(block.level).number(p));
    });
    return found;
}

template <class Real> Vec3 BlockGrid<Real>::center_of(std::size_t leaf) const {
    const std::uint64_t id = ids()[leaf];
    const std::size_t on_a_level = std::max<std::size_t>(whole().size(), 1);
    const auto level = static_cast<int>(id / on_a_level);
    return center_of(level, tree().whole(level).voxel(id % on_a_level));
}

template <class Real> std::vector<Real> BlockGrid<Real>::download(const GridField<Real>& field) const {
    const std::vector<Real> padded = field.buffer().download();
    std::vector<Real> values;
    each_leaf([&](const Block& block, const Int3& p) { values.push_back(padded[block.layout.index(p)]); });
    return values;
}

template <class Real> void BlockGrid<Real>::upload(GridField<Real>& field, const std::vector<Real>& values) const {
    std::vector<Real> padded(field_size());
    auto next = values.begin();
    each_leaf([&](const Block& block, const Int3& p) { padded[block.layout.index(p)] = *next++; });
    field.buffer().upload(padded);
}

template <class Real>
std::vector<double> BlockGrid<Real>::probe(const GridField<Real>& field, const std::vector<Int3>& voxels) const {
    std::vector<Route::Leg> legs;
    for (const Int3& voxel : voxels) {
        const Box target{voxel, {voxel[0] + 1, voxel[1] + 1, voxel[2] + 1}};
        int level = finest();
        Box holder = target;
        for (; tree().touching(level, holder).empty(); --level) holder = halved(holder);
        const int block = tree().touching(level, holder)[0];
        const Patch patch{layout(block), packed(target, static_cast<int>(&voxel - voxels.data())), target,
                          finest() - level};
        legs.push_back({owner(block), 0, patch});
    }
    Buffer<Real> readings(device(), voxels.size());
    route(legs).run(CopyRule<Real>{Bundle<const Real>::only(field)}, Bundle<Real>::only(readings.view()));
    const std::vector<Real> values = broadcast(ranks(), readings.download());
    return {values.begin(), values.end()};
}

template <class Real> std::vector<float> BlockGrid<Real>::picture(View<Real> field, int level, const Box& box) const {
    std::vector<Route::Leg> legs;
    for (int block = 0; block < tree().first_of(level + 1); ++block) {
        const int finer = level - tree().level(block);
        const Block shape{{}, tree().box(block), 0, tree().covered(block), 0};
        each_box(shape, finer > 0 ? BlockPart::leaves : BlockPart::all, [&](const Box& part) {
            const Box seen = doubled(part, finer).intersection(box);
            if (seen.size() > 0) legs.push_back({owner(block), 0, {layout(block), packed(box), seen, finer}});
        });
    }
    average_down(Bundle<Real>::only(field));
    Buffer<Real> canvas(device(), ranks().is_root() ? box.size() : 0);
    route(legs).run(CopyRule<Real>{Bundle<Real>::only(field)}, Bundle<Real>::only(canvas.view()));
    const std::vector<Real> values = canvas.download();
    return {values.begin(), values.end()};
}

template <class Real> void BlockGrid<Real>::average_down(const Bundle<Real>& fields) const {
    for (int level = finest(); level > 0; --level)
        routes().levels[level].to_parents.run(MeanRule<Real>{fields}, fields);
}

template <class Real> void BlockGrid<Real>::average_faces_down(const std::array<View<Real>, 3>& faces) const {
    for (int level = finest(); level > 0; --level) {
        for (int axis = 0; axis < dimensions(); ++axis) {
            const auto field = Bundle<Real>::only(faces[axis]);
            routes().levels[level].faces_to_parents[axis].run(MeanRule<Real>{field, axis}, field);
        }
    }
}

template <class Real>
void BlockGrid<Real>::fill(const GhostRoutes& routes, const Bundle<Real>& fields,
                           typename Ghosts<Real>::Seam seam) const {
    routes.all.run(CopyRule<Real>{fields}, fields);
    if (seam == Ghosts<Real>::sloped) routes.seams.run(SlopedGhostRule<Real>{fields}, fields);
}

template <class Real> void BlockGrid<Real>::exchange(const Ghosts<Real>& ghosts) const {
    const auto fields = Bundle<Real>::of(ghosts.fields);
    average_down(fields);
    fill(ghosts.depth == 1 ? routes().around : routes().deep, fields, ghosts.seam);
}

template <class Real> GridField<Real> BlockGrid<Real>::refined(View<Real> field, const BlockGrid& coarse) {
    GridField<Real> result = scratch();
    coarse.exchange({{field}, Ghosts<Real>::bounded});  // no seam is that near to a child
    copy(field, result, 0, finest());
    routes().levels.back().from_parents.run(TrilinearRule<Real>{Bundle<Real>::only(field)}, Bundle<Real>::only(result));
    return result;
}

template class BlockGrid<float>;
template class BlockGrid<double>;

}  // namespace vivace
