#pragma once

// What the program and the kernel around a plug-in (plugin/cell_model.hpp) agree on.

#include "vivace/models/cardiac/ionic/lazy_step.hpp"

namespace vivace::cardiac {

/// Which kernel of a plug-in's table takes a LazyStep of this precision.
template <class Real> inline constexpr int plugin_kernel = sizeof(Real) == sizeof(float) ? 0 : 1;

/// A state that starts large, as sodium and potassium do, is stored as an offset from its start, since its change in
/// a step can be below a float's resolution there.
VIVACE_INLINE constexpr double base_of_state(double initial) { return initial > 1 || initial < -1 ? initial : 0; }

}  // namespace vivace::cardiac
