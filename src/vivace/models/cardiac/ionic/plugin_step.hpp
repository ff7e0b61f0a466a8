#pragma once

#include "vivace/models/cardiac/ionic/lazy_step.hpp"

namespace vivace::cardiac {

/// What a plug-in's kernel (plugin/cell_model.hpp) is given. A class's first parameter is its set of constants.
template <class Real> struct PluginStep : LazyStep<Real> {
    static constexpr int kernel = sizeof(Real) == sizeof(float) ? 0 : 1;  ///< in the plug-in's table

    View<const Real> constants;
    std::size_t constant_count;  ///< in a set
};

/// A state that starts large, as sodium and potassium do, is stored as an offset from its start, since its change in
/// a step can be below a float's resolution there.
VIVACE_INLINE constexpr double base_of_state(double initial) { return initial > 1 || initial < -1 ? initial : 0; }

}  // namespace vivace::cardiac
