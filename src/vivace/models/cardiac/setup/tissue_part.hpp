#pragma once

#include "vivace/engine/context/context.hpp"
#include "vivace/models/cardiac/mesh/discretization.hpp"

namespace vivace::cardiac {

/// What one rank has of a tissue that only the root has read.
struct TissuePart {
    Discretization tissue;
    std::vector<double> depths;  ///< in the wall, of each of its nodes; or none
};

/// Cuts the root's tissue, and sends each rank its part. `whole` is null and `depths` is empty on the others.
/// Collective.
TissuePart share_out(const Discretization* whole, std::span<const double> depths, TissueLayout layout,
                     const Context& context, Problems& problems);

}  // namespace vivace::cardiac
