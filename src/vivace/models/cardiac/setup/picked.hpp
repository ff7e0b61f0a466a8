#pragma once

#include <span>

#include "vivace/device/host_loops.hpp"

namespace vivace::cardiac {

/// Those of the values that these indices name; none if there are no values.
template <class Values> auto picked(const Values& values, std::span<const std::int32_t> indices) {
    return tabulate(Device::cpu(), values.empty() ? 0 : indices.size(),
                    [&](std::size_t k) { return values[indices[k]]; });
}

}  // namespace vivace::cardiac
