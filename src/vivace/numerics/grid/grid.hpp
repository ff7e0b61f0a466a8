#pragma once

#include <functional>

#include "vivace/comm/collectives.hpp"
#include "vivace/comm/partition.hpp"
#include "vivace/device/for_each_voxel.hpp"
#include "vivace/numerics/grid/exchange.hpp"
#include "vivace/numerics/grid/pack.hpp"

namespace vivace {

/// A number for each voxel of a rank's box, or for each voxel's low face along one axis. Its memory is on loan
/// from the grid, so a temporary costs no allocation, and the stages of a step share theirs.
template <class Real> class GridField {
public:
    using Pool = std::vector<Buffer<Real>>;

    GridField() = default;
    GridField(Buffer<Real> buffer, std::shared_ptr<Pool> pool) : buffer_(std::move(buffer)), pool_(std::move(pool)) {}
    GridField(GridField&&) noexcept = default;
    GridField& operator=(GridField other) noexcept {
        std::swap(buffer_, other.buffer_);
        std::swap(pool_, other.pool_);
        return *this;
    }
    ~GridField() {
        if (pool_) pool_->push_back(std::move(buffer_));
    }

    explicit operator bool() const { return pool_ != nullptr; }
    /// An empty field gives a null view.
    operator View<Real>() { return buffer_.view(); }
    operator View<const Real>() const { return buffer_.view(); }
    Buffer<Real>& buffer() { return buffer_; }
    const Buffer<Real>& buffer() const { return buffer_; }

private:
    Buffer<Real> buffer_;
    std::shared_ptr<Pool> pool_;
};

/// A field for each axis.
template <class Real> struct GridVector : std::array<GridField<Real>, 3> {
    operator std::array<View<Real>, 3>() { return {(*this)[0], (*this)[1], (*this)[2]}; }
    operator std::array<View<const Real>, 3>() const { return {(*this)[0], (*this)[1], (*this)[2]}; }
};

/// Cubic voxels in 1, 2 or 3 dimensions, shared out over ranks. Defined for float and double.
template <class Real> class Grid {
public:
    /// The fields whose ghosts a kernel reads, and how far it reaches. Null views are skipped.
    struct Ghosts {
        std::vector<View<Real>> fields;
        int depth = 1;
    };
    static constexpr int deepest = 6;  ///< of ghosts

    /// `cells` is 1 along the axes beyond `dimensions`.
    Grid(Device device, const Communicator& ranks, int dimensions, const Int3& cells, double spacing);

    /// The same voxels for single precision. A voxel has the same index in the fields of both.
    Grid<float> single() const;

    /// The grid of twice the spacing over the same space; along an odd length its last voxel is narrower.
    /// It is cut in the same places, or else every rank holds all of it.
    Grid coarser(bool whole = false) const;

    Device device() const { return device_; }
    const Communicator& ranks() const { return *ranks_; }
    const Partition& partition() const { return partition_; }
    const Layout& layout() const { return layout_; }
    int dimensions() const { return dimensions_; }
    double spacing() const { return spacing_; }
    /// The width of the last voxel along an axis, as a share of the spacing.
    double last_width(int axis) const { return last_width_[axis]; }
    Box whole() const { return {{}, layout_.cells}; }
    const Box& own() const { return own_; }
    /// A box with one more voxel along each axis, whose low faces are all the faces of `box`.
    Box with_high_faces(Box box) const;
    std::size_t bytes_per_field() const { return size_ * sizeof(Real); }

    /// A field that holds whatever its last user left in it.
    GridField<Real> scratch();
    GridVector<Real> scratch_vector();
    GridField<Real> zeros();
    GridField<Real> copy_of(const GridField<Real>& field);
    GridField<Real> field_of(const std::function<double(const Int3&)>& value);

    /// This rank's voxels, x varying fastest.
    std::vector<Real> download(const GridField<Real>& field) const;
    void upload(GridField<Real>& field, const std::vector<Real>& values) const;
    /// The same in single precision, for output; with a stride, those of a VoxelSample.
    std::vector<float> rounded(const GridField<Real>& field, int stride = 1) const;
    /// The values at a few voxels, on every rank.
    std::vector<double> probe(const GridField<Real>& field, const std::vector<Int3>& voxels) const;

    /// A rank's voxels, and the faces on the high walls that it touches.
    Box with_wall_faces(Box box) const;
    void exchange(const Ghosts& ghosts);
    /// The same in two parts, with no other exchange of that depth between them.
    void begin_exchange(const Ghosts& ghosts);
    void end_exchange(int depth);

    template <class Kernel> void for_each(const Kernel& kernel) const {
        for_each_voxel(device_, layout_, own_, kernel);
    }
    template <class Kernel> void for_each_face(const Kernel& kernel) const {
        for_each_voxel(device_, layout_, with_high_faces(own_), kernel);
    }
    /// Brings the ghosts up to date. A GPU meanwhile works on the voxels that need none.
    template <class Kernel> void for_each(const Ghosts& ghosts, const Kernel& kernel) {
        overlap(ghosts, [&](const Box& box) { for_each_voxel(device_, layout_, box, kernel); });
    }
    /// Over all ranks.
    template <class Kernel> TotalsOf<Kernel> reduce(const Kernel& kernel) const {
        return all_sum(*ranks_, reduce_voxels(device_, layout_, own_, kernel));
    }

private:
    template <class Other> friend class Grid;
    Grid(Device device, const Communicator& ranks, int dimensions, Partition partition, double spacing);
    template <class To> std::vector<To> packed(const GridField<Real>& field, int stride) const;
    BoxExchange<Real>& exchange_of(int depth);
    void overlap(const Ghosts& ghosts, const std::function<void(const Box&)>& work);

    Device device_;
    const Communicator* ranks_;
    int dimensions_;
    Partition partition_;
    double spacing_;
    std::array<double, 3> last_width_{1, 1, 1};
    Box own_;
    Layout layout_;
    std::size_t size_ = 0;
    std::shared_ptr<typename GridField<Real>::Pool> pool_;
    std::array<std::unique_ptr<BoxExchange<Real>>, deepest> exchanges_;
};

}  // namespace vivace
