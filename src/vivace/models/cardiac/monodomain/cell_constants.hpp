#pragma once

#include "vivace/device/buffer.hpp"
#include "vivace/models/cardiac/monodomain/problem.hpp"

namespace vivace::cardiac {

/// What one ionic model's kernel reads in a rank's rows (see CellViews). The rows of other models have set 0.
template <class Real> struct CellConstants {
    Buffer<Real> values;
    Buffer<std::int32_t> set_of_class;
    Buffer<std::int32_t> set_of_row;  ///< empty unless a parameter varies from place to place
};

/// `class_of_row` includes the padding.
template <class Real>
CellConstants<Real> constants_in_rows(const IonicModel& model, const MonodomainProblem& problem,
                                      std::span<const std::uint16_t> class_of_row, Device device);

}  // namespace vivace::cardiac
