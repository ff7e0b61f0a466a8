#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace vivace {

/// An edge of a flow network, which carries as much either way.
struct FlowLink {
    std::int32_t first, second;
    std::int64_t capacity;
};

/// For each node, whether it is on the source's side of a minimum cut; of equal cuts, the one nearest to the source.
std::vector<bool> source_side_of_minimum_cut(std::size_t nodes, std::span<const FlowLink> links, std::int32_t source,
                                             std::int32_t sink);

}  // namespace vivace
