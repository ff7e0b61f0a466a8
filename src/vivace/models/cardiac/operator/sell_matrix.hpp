#pragma once

#include "vivace/models/cardiac/operator/active_set.hpp"

namespace vivace::cardiac {

/// The weights of one forward Euler step of diffusion, in slices:
///
///     x_i <- x_i + sum_j w_ij (x_j - x_i),      w_ij = d A_ij / m_i
///
/// with the sub-step d in ms, so that w has no unit. Differences keep a uniform field exactly uniform, and leave no
/// diagonal to store.
template <class Real> struct SellMatrixView {
    View<const Slice> slices;
    View<const Real> weights;
    View<const std::uint16_t> codes;
    ActiveSet<Real> active = {};

    /// The sum, given x_i; or 0 in an inactive row.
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
