#pragma once

#include "vivace/comm/halo.hpp"
#include "vivace/engine/context.hpp"
#include "vivace/models/cardiac/monodomain/kernels.hpp"
#include "vivace/models/cardiac/operator/rows.hpp"

namespace vivace::cardiac {

/// Which rank holds each unknown.
struct Partition {
    std::vector<std::int32_t> owned;  ///< this rank's, ascending
    std::vector<std::int32_t> owner;  ///< of every unknown; empty on one rank
};

/// One rank's part of the diffusion step, on its device.
///
/// A field holds the rank's own rows, and after them its copies of other ranks' (the ghosts). The rows that read no
/// ghost come first, so that they can be worked on while the ghosts travel.
template <class Real> class Diffusion {
public:
    /// Row i of `rows` is that of `partition.owned[i]`, and is multiplied by `scale[i]`: the step over its capacity.
    Diffusion(const Rows& rows, std::span<const double> scale, const Partition& partition, const Context& context);

    /// The unknown in each of this rank's rows.
    const std::vector<std::int32_t>& unknowns() const { return unknowns_; }
    /// What each row was multiplied by.
    const std::vector<float>& scales() const { return scales_; }
    std::size_t rows() const { return unknowns_.size(); }
    /// How many rows read no ghost, in whole slices unless they are all.
    std::size_t interior_rows() const { return interior_; }
    std::size_t padded_rows() const { return slices_.size() * Slice::rows; }
    Buffer<Real> make_field() const { return {device_, padded_rows() + ghosts_}; }

    SellMatrixView<Real> matrix() const { return {slices_.view(), weights_.view(), codes_.view()}; }
    SliceGraph slice_graph() const { return {graph_starts_.view(), graph_.view()}; }
    /// The greatest magnitude among the weights of all ranks.
    double largest_weight() const { return largest_weight_; }
    std::size_t bytes() const;
    Device device() const { return device_; }

    /// Runs a kernel that applies the stencil to `field`, over all rows.
    template <class Kernel> void sweep(Buffer<Real>& field, const Kernel& kernel) {
        in_two_parts(field, [&](std::size_t first, std::size_t end) { for_each(device_, first, end, kernel); });
    }

    /// Calls `run(first, end)` for the rows that read no ghost of `field`, while those travel, and then for the rest.
    template <class Run> void in_two_parts(Buffer<Real>& field, const Run& run) {
        in_two_parts(field, {0, interior_, interior_, rows()}, run);
    }
    /// The same for some of the rows of each part, from the first bound to the second and the third to the fourth.
    template <class Run>
    void in_two_parts(Buffer<Real>& field, const std::array<std::size_t, 4>& bounds, const Run& run) {
        halo_->begin(field.view());
        run(bounds[0], bounds[1]);
        halo_->end(field.view());
        run(bounds[2], bounds[3]);
    }

    void update_ghosts(Buffer<Real>& field) {
        in_two_parts(field, [](std::size_t, std::size_t) {});
    }

    /// Takes `count` steps of `field`. With `keep` = 0 each gives only its change.
    void step(Buffer<Real>& field, Buffer<Real>& scratch, int count, Real keep = 1);

private:
    Device device_;
    std::vector<std::int32_t> unknowns_;
    std::vector<float> scales_;
    std::size_t interior_ = 0, ghosts_ = 0;
    Buffer<Slice> slices_;
    Buffer<Real> weights_;
    Buffer<std::uint16_t> codes_;
    Buffer<std::uint32_t> graph_starts_;
    Buffer<std::int32_t> graph_;
    double largest_weight_ = 0;
    std::unique_ptr<Halo<Real>> halo_;
};

/// `value(unknown)` for the first `count` rows. Those of the padding are the last row's, so that it holds sound cells.
template <class T, class Real, class Value>
std::vector<T> for_rows(const Diffusion<Real>& diffusion, std::size_t count, const Value& value) {
    std::vector<T> values(count);
    const auto fill = [&](std::size_t row) {
        values[row] = static_cast<T>(value(diffusion.unknowns()[std::min(row, diffusion.rows() - 1)]));
    };
    parallel_for(diffusion.device(), count, fill, 4096);
    return values;
}

}  // namespace vivace::cardiac
