#pragma once

#include "vivace/models/cardiac/operator/sell_matrix.hpp"

namespace vivace::cardiac {

/// The voltage at a few rows. The fused step never stores the voltage after diffusion, so this works it out again.
template <class Real> struct Sample {
    SellMatrixView<Real> matrix;
    View<const Real> from;
    View<const std::int32_t> rows = {};
    View<Real> samples = {};
    bool diffusing;
    View<const Real> slope;  ///< of the inactive rows, in a step
    Real steps_ahead;

    VIVACE_INLINE void operator()(std::size_t probe) const {
        const Lanes<1> row{static_cast<std::size_t>(rows[probe])};
        const auto own = load(from, row);
        if (any(matrix.active.among(row))) {
            store(samples, Lanes<1>{probe}, diffusing ? own + matrix.change(from, row, own) : own);
        } else {
            store(samples, Lanes<1>{probe}, own - steps_ahead * load(slope, row));
        }
    }
};

}  // namespace vivace::cardiac
