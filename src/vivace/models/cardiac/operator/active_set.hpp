#pragma once

#include "vivace/models/cardiac/operator/slice.hpp"

namespace vivace::cardiac {

/// The rows that take every step of a macro-step (see monodomain/multirate.hpp); by default, all. A pass over them
/// counts through the listed slices.
///
/// An inactive row already holds its voltage at the end of the macro-step, so its active neighbors read a value from
/// the future. The corrections take off the part that is not yet due: the row's cell moves it at the start of each
/// step, and its inflow in each sub-step, just as if it were stepped. Anything less leaks charge where the two kinds
/// meet.
template <class Real> struct ActiveSet {
    /// Bits of a row's flags. One that is not `changing` is at rest and hardly moves.
    enum Flag : std::int32_t { stepping = 1, changing = 2, long_macro_step = 4, short_macro_step = 8 };

    View<const std::int32_t> slices;
    View<const std::uint8_t> flags;
    View<const Real> jump_correction;           ///< mV, from the inactive neighbors' change over the whole macro-step
    View<const Real> inflow_correction;         ///< mV, from their inflow in one step
    Real pending_jump = 0, pending_inflow = 0;  ///< the share of each that is not yet due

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

}  // namespace vivace::cardiac
