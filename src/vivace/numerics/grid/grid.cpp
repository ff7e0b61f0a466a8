#include "vivace/numerics/grid/grid.hpp"

#include "vivace/core/error.hpp"

namespace vivace {

template <class Real>
Grid<Real>::Grid(Device device, const Communicator& ranks, int dimensions, const Int3& cells, double spacing)
    : Grid(device, ranks, dimensions, Partition(cells, ranks.size()), spacing) {}

template <class Real>
Grid<Real>::Grid(Device device, const Communicator& ranks, int dimensions, Partition partition, double spacing)
    : device_(device),
      ranks_(&ranks),
      dimensions_(dimensions),
      partition_(std::move(partition)),
      spacing_(spacing),
      own_(partition_.box(ranks.rank())),
      pool_(std::make_shared<typename GridField<Real>::Pool>()) {
    constexpr std::size_t line = 16;
    constexpr std::size_t lead = 64;  // a batch may start before its row
    const auto below = [&](int axis) -> std::size_t { return own_.first[axis] > 0 ? deepest : 2; };
    const auto padded = [&](int axis) {
        return below(axis) + own_.length(axis) + (own_.end[axis] < partition_.cells()[axis] ? deepest + 1 : 3);
    };
    layout_ = {partition_.cells(), own_.first, {1, 0, 0}, lead};
    size_ = (padded(0) + line - 1) / line * line;
    for (int axis = 1; axis < dimensions; ++axis) {
        layout_.stride[axis] = static_cast<int>(size_);
        layout_.origin += static_cast<int>(below(axis) * size_);
        size_ *= padded(axis);
    }
    size_ += lead;
    if (size_ > std::numeric_limits<int>::max()) {
        throw InputError("one rank cannot hold {} voxels; the most is about two billion. Use more ranks.", own_.size());
    }
}

template <class Real> Grid<float> Grid<Real>::single() const {
    Grid<float> grid(device_, *ranks_, dimensions_, partition_, spacing_);
    grid.last_width_ = last_width_;
    return grid;
}

template <class Real> Grid<Real> Grid<Real>::coarser(bool whole) const {
    const Partition half = partition_.halved();
    Grid grid(device_, whole ? serial() : *ranks_, dimensions_, whole ? Partition(half.cells(), 1) : half,
              2 * spacing_);
    for (int axis = 0; axis < 3; ++axis) {
        grid.last_width_[axis] = (last_width_[axis] + (layout_.cells[axis] % 2 == 0 ? 1 : 0)) / 2;
    }
    return grid;
}

template <class Real> Box Grid<Real>::with_high_faces(Box box) const {
    for (int axis = 0; axis < dimensions_; ++axis) ++box.end[axis];
    return box;
}

template <class Real> GridField<Real> Grid<Real>::scratch() {
    if (pool_->empty()) return {Buffer<Real>(device_, size_), pool_};
    GridField<Real> field(std::move(pool_->back()), pool_);
    pool_->pop_back();
    return field;
}

template <class Real> GridVector<Real> Grid<Real>::scratch_vector() {
    GridVector<Real> fields;
    for (int axis = 0; axis < dimensions_; ++axis) fields[axis] = scratch();
    return fields;
}

template <class Real> GridField<Real> Grid<Real>::zeros() {
    GridField<Real> field = scratch();
    field.buffer().zero();
    return field;
}

template <class Real> GridField<Real> Grid<Real>::copy_of(const GridField<Real>& field) {
    GridField<Real> copy = scratch();
    copy.buffer().copy_from(field.buffer());
    return copy;
}

template <class Real> GridField<Real> Grid<Real>::field_of(const std::function<double(const Int3&)>& value) {
    std::vector<Real> values(size_);
    const Box rows{{0, own_.first[1], own_.first[2]}, {1, own_.end[1], own_.end[2]}};
    parallel_for(device_, rows.size(), [&](std::size_t row) {
        Int3 p = rows.voxel(row);
        for (p[0] = own_.first[0]; p[0] < own_.end[0]; ++p[0]) values[layout_.index(p)] = static_cast<Real>(value(p));
    });
    GridField<Real> field = scratch();
    field.buffer().upload(values);
    return field;
}

/// Some layers at a time, since the device may have no room for another field.
template <class Real>
template <class To>
std::vector<To> Grid<Real>::packed(const GridField<Real>& field, int stride) const {
    constexpr std::size_t most = 1 << 24;
    const VoxelSample sample{layout_.cells, stride};
    const Box all = sample.within(own_);
    std::vector<To> values(all.size());
    if (values.empty()) return values;
    const auto layers = static_cast<int>(std::clamp<std::size_t>(most * all.length(2) / all.size(), 1, all.length(2)));
    Buffer<To> staged(device_, device_.is_gpu() ? all.size() / all.length(2) * layers : 0);
    for (Box slab = all; slab.first[2] < all.end[2]; slab.first[2] = slab.end[2]) {
        slab.end[2] = std::min(slab.first[2] + layers, all.end[2]);
        To* const place = &values[all.number(slab.first)];
        const View<To> to = device_.is_gpu() ? staged.view() : View<To>(place);
        vivace::for_each(
            device_, slab.size(),
            PackVoxels<Real, To>{.sample = sample, .box = slab, .layout = layout_, .field = field, .packed = to});
        if (device_.is_gpu()) staged.memory().copy(place, to.data(), slab.size() * sizeof(To));
    }
    return values;
}

template <class Real> std::vector<Real> Grid<Real>::download(const GridField<Real>& field) const {
    return packed<Real>(field, 1);
}

template <class Real> std::vector<float> Grid<Real>::rounded(const GridField<Real>& field, int stride) const {
    return packed<float>(field, stride);
}

template <class Real> void Grid<Real>::upload(GridField<Real>& field, const std::vector<Real>& values) const {
    std::vector<Real> padded(size_);
    std::size_t next = 0;
    own_.each([&](const Int3& p) { padded[layout_.index(p)] = values[next++]; });
    field.buffer().upload(padded);
}

template <class Real>
std::vector<double> Grid<Real>::probe(const GridField<Real>& field, const std::vector<Int3>& voxels) const {
    struct Reading {
        std::size_t number;
        double value;
    };
    std::vector<Reading> readings;
    for (std::size_t i = 0; i < voxels.size(); ++i) {
        if (own_.contains(voxels[i])) readings.push_back({i, field.buffer().download(layout_.index(voxels[i]), 1)[0]});
    }
    std::vector<double> values(voxels.size());
    for (const Reading& reading : all_join(*ranks_, readings)) values[reading.number] = reading.value;
    return values;
}

template <class Real> Box Grid<Real>::with_wall_faces(Box box) const {
    for (int axis = 0; axis < dimensions_; ++axis) box.end[axis] += box.end[axis] == layout_.cells[axis];
    return box;
}

template <class Real> BoxExchange<Real>& Grid<Real>::exchange_of(int depth) {
    std::unique_ptr<BoxExchange<Real>>& known = exchanges_.at(depth - 1);
    if (known) return *known;
    std::vector<typename BoxExchange<Real>::Link> links;
    for (int rank = 0; rank < ranks_->size(); ++rank) {
        const Box other = partition_.box(rank);
        const Box wanted = own_.grown(depth).intersection(other);
        if (rank == ranks_->rank() || wanted.size() == 0) continue;
        links.push_back({rank, with_wall_faces(other.grown(depth).intersection(own_)), with_wall_faces(wanted)});
    }
    known = std::make_unique<BoxExchange<Real>>(device_, *ranks_, layout_, links);
    return *known;
}

template <class Real> void Grid<Real>::exchange(const Ghosts& ghosts) {
    begin_exchange(ghosts);
    end_exchange(ghosts.depth);
}

template <class Real> void Grid<Real>::begin_exchange(const Ghosts& ghosts) {
    if (ranks_->size() > 1) exchange_of(ghosts.depth).begin(ghosts.fields);
}

template <class Real> void Grid<Real>::end_exchange(int depth) {
    if (ranks_->size() > 1) exchange_of(depth).end();
}

template <class Real> void Grid<Real>::overlap(const Ghosts& ghosts, const std::function<void(const Box&)>& work) {
    // A CPU would lose more on the shell's short rows than it could hide: its own core copies the messages.
    if (ranks_->size() == 1 || !device_.is_gpu()) {
        exchange(ghosts);
        return work(own_);
    }
    Box inner = own_;
    std::vector<Box> shell;
    for (int axis = 2; axis >= 0; --axis) {
        if (own_.first[axis] > 0) {
            Box& slab = shell.emplace_back(inner);
            inner.first[axis] = slab.end[axis] = std::min(inner.first[axis] + ghosts.depth, inner.end[axis]);
        }
        if (own_.end[axis] < layout_.cells[axis]) {
            Box& slab = shell.emplace_back(inner);
            inner.end[axis] = slab.first[axis] = std::max(inner.end[axis] - ghosts.depth, inner.first[axis]);
        }
    }
    begin_exchange(ghosts);
    work(inner);
    end_exchange(ghosts.depth);
    for (const Box& slab : shell) work(slab);
}

template class Grid<float>;
template class Grid<double>;

}  // namespace vivace
