#pragma once

#include "vivace/device/view.hpp"

namespace vivace::cardiac {

/// Thirty-two consecutive rows of a sparse matrix, stored entry by entry across the rows, so that a warp or a SIMD
/// batch reads whole cache lines. Short rows are padded with zero weights. This is the format SELL-C-sigma of Kreutzer
/// et al. 2014, with C = 32 and rows that are not sorted by length (sigma = 1).
///
/// The compression of the columns is our own. A space-filling order keeps a slice's columns in a few clusters, though
/// these may lie far apart. So a column takes 16 bits: 4 choose one of the slice's windows, and 12 are an offset into
/// it. A slice whose columns need more windows than there are stores them whole, as a plane of low halves and a plane
/// of high halves.
struct alignas(64) Slice {
    static constexpr int rows = 32;
    static constexpr int offset_bits = 12;
    static constexpr int windows = 12;

    std::int32_t window[windows];
    std::uint32_t first_weight, first_code;  ///< in units of `rows`
    std::int32_t width;                      ///< entries in each row; even
    std::int32_t compact;
};

/// For each slice, the slices of this rank whose rows it reads, itself among them; in compressed sparse rows.
struct SliceGraph {
    View<const std::uint32_t> starts;
    View<const std::int32_t> read;
};

}  // namespace vivace::cardiac
