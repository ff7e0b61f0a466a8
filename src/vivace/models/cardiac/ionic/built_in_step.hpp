#pragma once

#include "vivace/models/cardiac/ionic/lazy_step.hpp"

namespace vivace::cardiac {

/// A step of the tissue with a built-in cell (see built_in_model.hpp).
template <class Cell, class Real> struct BuiltInStep {
    using Lane = Real;
    static constexpr unsigned resident_threads = sizeof(Real) == 4 ? Cell::resident_threads : 512;
    static constexpr int state_count = Cell::state_count;
    LazyStep<Real> step;

    template <int N> VIVACE_INLINE void operator()(Lanes<N> i) const { step.advance(*this, i); }

    template <int N> VIVACE_INLINE Batch<Real, N> evaluate(const DueCells<Real, N>& cells) const {
        const auto first = cells.cell_class() * Cell::constant_count;
        const bool uniform = all(first == first[0]);
        const auto constant = [&](int which) {
            return uniform ? Batch<Real, N>(step.constants[first[0] + which]) : gather(step.constants + which, first);
        };
        return Cell::evaluate(cells, constant);
    }
};

}  // namespace vivace::cardiac

/// For a .cu file that includes launch.cuh.
#define VIVACE_CELL_KERNELS(Cell)                                 \
    VIVACE_FOR_EACH(::vivace::cardiac::BuiltInStep<Cell, float>); \
    VIVACE_FOR_EACH(::vivace::cardiac::BuiltInStep<Cell, double>)
