#pragma once

#include "vivace/device/view.hpp"

namespace vivace::proliferation {

/// Adds up each lineage's counters by bin and by generation, so that only the sums need leave the device.
struct FoldCounts {
    struct Slots {
        std::uint32_t bin, generation;
    };
    View<const std::uint64_t> counts;
    View<const Slots> slots;  ///< of each counter, in its lineage's sums
    std::uint32_t counters, sums_each;
    View<std::uint64_t> sums;

    VIVACE_INLINE void operator()(std::size_t i) const {
        if (counts[i] == 0) return;
        const View<std::uint64_t> own = sums + i / counters * sums_each;
        atomic_add(own[slots[i % counters].bin], counts[i]);
        atomic_add(own[slots[i % counters].generation], counts[i]);
    }
};

}  // namespace vivace::proliferation
