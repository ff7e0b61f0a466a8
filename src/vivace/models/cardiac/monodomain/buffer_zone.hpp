#pragma once

// The buffer zone around the active rows: those that a disturbance will reach within the macro-step. Its width follows
// from the mesh, by a rule of our own.
//
// A row that leaves its line takes its neighbors with it, and on a fine mesh a front crosses many rows in one
// macro-step. In p passes a disturbance falls off as the Green's function of (1 - p W), where W is the stencil. On a
// chain with weights w that is a factor q for each link:
//
//     q + 1/q - 2 = 1/x,    x = p |w|        so the decay length is sqrt(x) links, or sqrt(D t) in space.
//
// An active row's disturbance u is its departure from its line, over the tolerance. Each sweep carries it one link
// further, u_j = max_i q_ij u_i, and activates the rows where it still exceeds 1. The sweeps are Jacobi's, so neither
// the order of the rows nor the partition changes the zone.

#include "vivace/models/cardiac/operator/sell_matrix.hpp"

namespace vivace::cardiac {

/// All flags that some row of a slice has. A CPU also flags the padding after the last row, which must not count.
VIVACE_INLINE std::int32_t flags_in_slice(View<const std::uint8_t> flags, std::size_t slice, std::size_t rows) {
    std::array<std::uint64_t, Slice::rows / 8> words;
    memcpy(&words, __builtin_assume_aligned(&flags[slice * Slice::rows], 16), sizeof words);
    std::uint64_t all = 0;
    VIVACE_UNROLL
    for (std::size_t k = 0; k < words.size(); ++k) {
        const std::size_t first = slice * Slice::rows + 8 * k;
        if (first < rows) all |= rows - first >= 8 ? words[k] : words[k] << 8 * (8 - (rows - first));
    }
    all |= all >> 32;
    all |= all >> 16;
    all |= all >> 8;
    return static_cast<std::int32_t>(all & 0xFF);
}

struct MarkActiveSlices {
    View<const std::uint8_t> flags;
    View<std::uint8_t> is_active;
    std::size_t rows;

    VIVACE_INLINE void operator()(std::size_t slice) const {
        is_active[slice] = flags_in_slice(flags, slice, rows) & ActiveSet<float>::stepping;
    }
};

/// A sweep can change only the slices that read an active one, or a ghost.
struct MarkNearSlices {
    SliceGraph graph;
    View<const std::uint8_t> is_active;
    View<std::uint8_t> is_near;
    std::size_t interior_slices;

    VIVACE_INLINE void operator()(std::size_t slice) const {
        std::uint8_t near = slice >= interior_slices ? 1 : 0;
        for (std::uint32_t k = graph.starts[slice]; k < graph.starts[slice + 1]; ++k) near |= is_active[graph.read[k]];
        is_near[slice] = near;
    }
};

/// One sweep. A row that joins the zone goes back to the voltage that it had at the start of the macro-step. Few slices
/// are near, so each place of the launch looks at several.
template <class Real> struct SpreadDisturbance {
    using Lane = Real;
    SellMatrixView<Real> matrix;
    View<const std::uint8_t> is_near;
    View<const Real> from;
    View<Real> to;
    View<std::uint8_t> flags;
    View<const Real> start_voltage;
    View<Real> voltage, inflow;  ///< as in MacroStep
    Real passes;
    std::size_t rows;
    std::size_t first_slice = 0, end_slice = 0;

    static constexpr std::size_t slices_each = 8;
    VIVACE_INLINE std::size_t launched_slices() const {
        return (end_slice - first_slice + slices_each - 1) / slices_each;
    }

    template <int N> VIVACE_INLINE void operator()(Lanes<N> place) const {
        const std::size_t first = first_slice + place.first / Slice::rows;
        unsigned near = 0;
        VIVACE_UNROLL
        for (std::size_t k = 0; k < slices_each; ++k) {
            const std::size_t slice = first + k * launched_slices();
            if (slice < end_slice && is_near[slice] != 0) near |= 1U << k;
        }
        for (std::size_t slice = first; near != 0; near >>= 1, slice += launched_slices()) {
            if ((near & 1) != 0) spread(Lanes<N>{slice * Slice::rows + place.first % Slice::rows});
        }
    }

private:
    template <int N> VIVACE_INLINE void spread(Lanes<N> i) const {
        using V = Batch<Real, N>;
        if (i.first >= rows) return;
        const auto own_flags = convert<std::int32_t>(load(flags, i));
        const typename V::Truth inactive = (own_flags & std::int32_t{ActiveSet<Real>::stepping}) == 0;
        if (!any(inactive)) return store(to, i, load(from, i));

        V disturbance = 0;
        matrix.for_entries(i, [&](const auto& weight, const auto& column) {
            const V x = passes * abs(weight);
            disturbance = max(disturbance, gather(from, column) * x * reciprocal(x + 0.5 + sqrt(x + 0.25)));
        });
        const auto joins = inactive & (disturbance > 1);
        store(to, i, select(joins, disturbance, load(from, i)));
        if (!any(joins)) return;
        constexpr std::int32_t active_flags = ActiveSet<Real>::stepping | ActiveSet<Real>::changing;
        store(flags, i, convert<std::uint8_t>(select(joins, own_flags | active_flags, own_flags)));
        store_where(joins, voltage, i, load(start_voltage, i));
        store_where(joins, inflow, i, load(start_voltage, i));
    }
};

}  // namespace vivace::cardiac
