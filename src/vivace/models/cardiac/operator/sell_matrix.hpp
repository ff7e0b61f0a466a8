#pragma once

#include "vivace/device/view.hpp"

namespace vivace::cardiac {

/// Thirty-two consecutive rows of a sparse matrix, stored entry by entry across the rows (sliced ELL), so that a
/// warp or a SIMD batch reads whole cache lines. Short rows are padded with zero weights.
///
/// A space-filling order keeps a slice's columns in a few clusters, though these may lie far apart. So a column
/// takes 16 bits: 4 choose one of the slice's windows, and 12 are an offset into it. A slice whose columns need
/// more windows than there are stores them whole, as a plane of low halves and a plane of high halves.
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

/// The rows that take every step while the others coast (see multirate.hpp); by default, all. A pass over them counts
/// through the listed slices. An inactive row already holds its voltage at the end of the macro-step, so its active
/// neighbors feel a pull from the future, which is taken off again. The row's cell moves it at the start of each step,
/// and its inflow in each sub-step, just as if it were stepped. Anything less leaks charge where the two kinds meet.
template <class Real> struct ActiveSet {
    /// Bits of a row's flags. One that is not restless is at rest and hardly moves.
    enum Flag : std::int32_t { stepping = 1, changing = 2, long_macro_step = 4, short_macro_step = 8 };

    View<const std::int32_t> slices;
    View<const std::uint8_t> flags;
    View<const Real> jump_correction,
        inflow_correction;                      ///< of the neighbors' whole macro-step, and of their inflow in one step
    Real pending_jump = 0, pending_inflow = 0;  ///< how much of each is not yet due

    VIVACE_INLINE bool is_all() const { return flags.data() == nullptr; }

    template <int N> VIVACE_INLINE Lanes<N> rows_at(Lanes<N> i) const {
        if (is_all()) return i;
        return {static_cast<std::size_t>(slices[i.first / Slice::rows]) * Slice::rows + i.first % Slice::rows};
    }
    template <int N> VIVACE_INLINE typename Batch<Real, N>::Truth among(Lanes<N> i) const {
        return (is_all() ? Batch<std::int32_t, N>(1)
                         : convert<std::int32_t>(load(flags, i)) & std::int32_t{stepping}) != 0;
    }
};

/// One explicit step of diffusion: x_i + sum_j w_ij (x_j - x_i). Differences keep a uniform field exactly uniform,
/// and leave no diagonal to store.
template <class Real> struct SellMatrixView {
    View<const Slice> slices;
    View<const Real> weights;
    View<const std::uint16_t> codes;
    ActiveSet<Real> active = {};

    /// The sum, given x_i; or 0 in a row that coasts.
    template <int N>
    VIVACE_INLINE Batch<Real, N> change(View<const Real> x, Lanes<N> i, const Batch<Real, N>& own) const {
        Batch<Real, N> total = active.is_all() ? 0
                                               : -active.pending_jump * load(active.jump_correction, i) -
                                                     active.pending_inflow * load(active.inflow_correction, i);
        for_entries(i, [&](const auto& weight, const auto& column) {
            total = multiply_add(weight, gather(x, column) - own, total);
        });
        return active.is_all() ? total : select(active.among(i), total, 0);
    }

    /// Calls `visit(weight, column)` for each entry of the rows, in order.
    template <int N, class Visit> VIVACE_INLINE void for_entries(Lanes<N> i, const Visit& visit) const {
        const Slice& slice = slices[i.first / Slice::rows];
        slice.compact ? walk<true>(slice, i, visit) : walk<false>(slice, i, visit);
    }

private:
    template <bool Compact, int N, class Visit>
    VIVACE_INLINE void walk(const Slice& slice, Lanes<N> i, const Visit& visit) const {
        using V = Batch<Real, N>;
        using Index = Batch<std::int32_t, N>;
        // A GPU thread hides the memory's latency by asking for a whole row before it uses any of it.
        constexpr int ahead = N == 1 && Compact ? 16 : 2;
        const int width = slice.width;
        const Lanes<N> lanes{i.first % Slice::rows};
        View<const Real> weight = weights + std::size_t{slice.first_weight} * Slice::rows;
        View<const std::uint16_t> code = codes + std::size_t{slice.first_code} * Slice::rows;
        if constexpr (N == 1) {  // the weights are wanted last, so each thread of a warp sends for one line of them
            constexpr int line = 128 / sizeof(Real);
            if (static_cast<int>(lanes.first) * line < width * Slice::rows) prefetch(weight[lanes.first * line]);
        }
        for (int left = width; left > 0; left -= ahead) {
            V w[ahead];
            Index c[ahead];
            VIVACE_UNROLL
            for (int k = 0; k < ahead; ++k) {
                const bool stored = k < 2 || (k & ~1) < left;
                w[k] = stored ? load(weight + k * Slice::rows, lanes) : V(0);
                c[k] = stored ? convert<std::int32_t>(load(code + k * Slice::rows, lanes)) : Index(0);
            }
            VIVACE_UNROLL
            for (int k = 0; k < ahead; ++k) {
                const Index column =
                    Compact
                        ? look_up(slice.window, c[k] >> Slice::offset_bits) + (c[k] & ((1 << Slice::offset_bits) - 1))
                        : c[k] | convert<std::int32_t>(load(code + (width + k) * Slice::rows, lanes)) << 16;
                visit(w[k], column);
            }
            weight = weight + ahead * Slice::rows;
            code = code + ahead * Slice::rows;
        }
    }
};

}  // namespace vivace::cardiac
