#pragma once

// How much of the fast path a cell bears. One cell beats, and beats again 80 ms after its APD90. Two runs agree if
// each APD90 is within 1 ms or 0.5%, and the peak of calcium within 5%.

#include "vivace/engine/context/context.hpp"
#include "vivace/models/cardiac/ionic/cell_kind.hpp"

namespace vivace::cardiac {

/// The laziest steps with which single precision agrees with double precision at every step; or else double precision
/// itself. The caution is set if the default step runs away, or disagrees with half of it.
CellLimits find_limits(const CellKind& cell, const Context& context);

/// Those limits, lowered until this cell agrees at this step. The precision stays.
CellLimits lower_limits(CellLimits limits, const CellKind& cell, double dt, const Context& context);

}  // namespace vivace::cardiac
