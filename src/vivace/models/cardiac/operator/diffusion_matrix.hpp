#pragma once

#include "vivace/comm/halo.hpp"
#include "vivace/engine/context/context.hpp"
#include "vivace/models/cardiac/operator/partition.hpp"
#include "vivace/models/cardiac/operator/sell_matrix.hpp"
#include "vivace/numerics/sparse/sparse_matrix.hpp"

namespace vivace::cardiac {

/// The rows of a field on one rank: its own, and after them its copies of other ranks' (the ghosts). The rows that read
/// no ghost come first, so that they can be worked on while the ghosts travel.
struct LocalRows {
    std::vector<std::int32_t> unknowns;  ///< in each of its own
    std::vector<float> scales;           ///< what each row of the matrix was multiplied by
    std::size_t interior = 0;            ///< how many read no ghost, in whole slices unless they are all
    std::size_t ghosts = 0;

    std::size_t size() const { return unknowns.size(); }
    std::size_t padded_size() const { return (size() + Slice::rows - 1) / Slice::rows * Slice::rows; }
};

/// One rank's rows of the diffusion step, on its device. It never changes, so runs may share it.
template <class Real> class DiffusionMatrix {
public:
    using Link = typename Halo<Real>::Link;

    /// Row i of `rows` is that of `partition.owned[i]`, and is multiplied by `scale[i]`: the step over its capacity.
    /// Collective.
    DiffusionMatrix(const SparseMatrix& rows, std::span<const double> scale, const Partition& partition,
                    const Context& context);

    const LocalRows& rows() const { return rows_; }
    const std::vector<Link>& links() const { return links_; }
    SellMatrixView<Real> view() const {
        return {.slices = slices_.view(), .weights = weights_.view(), .codes = codes_.view()};
    }
    SliceGraph slice_graph() const { return {.starts = graph_starts_.view(), .read = graph_.view()}; }
    /// The greatest magnitude among the weights of all ranks.
    double largest_weight() const { return largest_weight_; }
    std::size_t bytes() const;

private:
    LocalRows rows_;
    std::vector<Link> links_;
    Buffer<Slice> slices_;
    Buffer<Real> weights_;
    Buffer<std::uint16_t> codes_;
    Buffer<std::uint32_t> graph_starts_;
    Buffer<std::int32_t> graph_;
    double largest_weight_ = 0;
};

}  // namespace vivace::cardiac
