#include "vivace/numerics/grid.hpp"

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
    constexpr std::size_t below = 2;
    constexpr std::size_t margins = 5;
    constexpr std::size_t line = 16;
    constexpr std::size_t lead = 64;  // a batch may start before its row
    layout_ = {partition_.cells(), own_.first, {1, 0, 0}, lead};
    size_ = (own_.length(0) + margins + line - 1) / line * line;
    for (int axis = 1; axis < dimensions; ++axis) {
        layout_.stride[axis] = static_cast<int>(size_);
        layout_.origin += static_cast<int>(below * size_);
        size_ *= own_.length(axis) + margins;
    }
    size_ += lead;
    if (size_ > std::numeric_limits<int>::max()) {
        throw InputError("one rank cannot hold {} voxels; the most is about two billion. Use more ranks.", own_.size());
    }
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

template <class Real> std::vector<Real> Grid<Real>::download(const GridField<Real>& field) const {
    std::vector<Real> values = field.buffer().download();
    std::size_t next = 0;
    own_.each([&](const Int3& p) { values[next++] = values[layout_.index(p)]; });
    values.resize(next);
    return values;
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

template <class Real> std::vector<std::int32_t> Grid<Real>::indices(const Box& box) const {
    std::vector<std::int32_t> found;
    box.each([&](const Int3& p) { found.push_back(layout_.index(p)); });
    return found;
}

template <class Real> void Grid<Real>::begin_exchange(const Ghosts& ghosts) {
    std::vector<Halo<Real>>& halos = halos_.at(ghosts.depth - 1);
    while (halos.size() < ghosts.fields.size()) {
        std::vector<typename Halo<Real>::Link> links;
        for (int rank = 0; rank < ranks_->size(); ++rank) {
            const Box other = partition_.box(rank);
            const Box wanted = own_.grown(ghosts.depth).intersection(other);
            if (rank == ranks_->rank() || wanted.size() == 0) continue;
            links.push_back({rank, indices(other.grown(ghosts.depth).intersection(own_)), indices(wanted)});
        }
        halos.emplace_back(device_, *ranks_, links);
    }
    for (std::size_t i = 0; i < ghosts.fields.size(); ++i) {
        if (ghosts.fields[i].data() != nullptr) halos[i].begin(ghosts.fields[i]);
    }
}

template <class Real> void Grid<Real>::end_exchange(const Ghosts& ghosts) {
    for (std::size_t i = 0; i < ghosts.fields.size(); ++i) {
        if (ghosts.fields[i].data() != nullptr) halos_.at(ghosts.depth - 1)[i].end(ghosts.fields[i]);
    }
}

template <class Real> void Grid<Real>::exchange(const Ghosts& ghosts) {
    begin_exchange(ghosts);
    end_exchange(ghosts);
}

template <class Real> void Grid<Real>::overlap(const Ghosts& ghosts, const std::function<void(const Box&)>& work) {
    if (ranks_->size() == 1) return work(own_);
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
    end_exchange(ghosts);
    for (const Box& slab : shell) work(slab);
}

template class Grid<float>;
template class Grid<double>;

}  // namespace vivace
