#pragma once

#include "vivace/device/view.hpp"

namespace vivace::cardiac {

/// Gives each row the value of its cell's class.
template <class Real> struct SetByClass {
    View<const std::uint16_t> cell_class;
    View<const Real> of_class;
    View<Real> to;

    VIVACE_INLINE void operator()(std::size_t row) const { to[row] = of_class[cell_class[row]]; }
};

}  // namespace vivace::cardiac
