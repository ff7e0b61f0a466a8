#pragma once

#include "vivace/models/proliferation/lineages/lineage.hpp"

namespace vivace::proliferation {

/// The CPU's traversal of one chunk of founders. Cells that will divide wait on a stack, from whatever tree and
/// generation; full SIMD batches are taken off its top, and the daughters that divide again are packed back on.
/// The stack stays in the first-level cache. Defined for float and double.
template <class Real> void grow_in_batches(const LineageLaunch<Real>& launch, std::size_t chunk);

}  // namespace vivace::proliferation
