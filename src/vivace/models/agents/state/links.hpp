#pragma once

#include "vivace/device/view.hpp"

namespace vivace::agents {

/// The id that no cell has.
inline constexpr std::uint64_t no_cell = ~std::uint64_t{0};

/// A link from each cell to at most one other. It holds the partner's id, so it lasts through sorting, migration and
/// checkpoints, whereas rows do not. A kernel finds the partner among the cell's neighbors, ghosts included; one that
/// has gone is simply not there. Columns::add() makes a link part of the state, and several links take an array.
struct Link {
    View<std::uint64_t> partner;

    VIVACE_INLINE bool is_set(std::size_t i) const { return partner[i] != no_cell; }
    VIVACE_INLINE bool leads_to(std::size_t i, std::uint64_t id) const { return partner[i] == id; }
    VIVACE_INLINE void set(std::size_t i, std::uint64_t id) const { partner[i] = id; }
    VIVACE_INLINE void clear(std::size_t i) const { partner[i] = no_cell; }
};

}  // namespace vivace::agents
