#pragma once

#include "vivace/models/cardiac/adaptive/paced_beats.hpp"
#include "vivace/models/cardiac/ionic/cell_equations.hpp"
#include "vivace/models/cardiac/ionic/lazy_step.hpp"

namespace vivace::cardiac {

/// A step of the tissue with a built-in cell (see built_in_model.hpp).
template <class Model, class Real> struct BuiltInStep {
    using Lane = Real;
    static constexpr unsigned resident_threads = Model::resident_threads / (sizeof(Real) == 4 ? 1 : 2);
    LazyStep<Real> step;

    template <int N> VIVACE_INLINE void operator()(Lanes<N> i) const { step.template advance<CellEquations<Model>>(i); }
};

/// The beats of lone cells of a built-in model.
template <class Model, class Real> struct BuiltInBeats {
    using Lane = Real;
    PacedBeats<Real> beats;

    template <int N> VIVACE_INLINE void operator()(Lanes<N> i) const {
        beats.template advance<CellEquations<Model>>(i);
    }
};

}  // namespace vivace::cardiac

/// For a .cu file that includes launch.cuh.
#define VIVACE_CELL_KERNELS(Model)                                 \
    VIVACE_FOR_EACH(::vivace::cardiac::BuiltInStep<Model, float>); \
    VIVACE_FOR_EACH(::vivace::cardiac::BuiltInStep<Model, double>)
#define VIVACE_PACED_KERNELS(Model)                                 \
    VIVACE_FOR_EACH(::vivace::cardiac::BuiltInBeats<Model, float>); \
    VIVACE_FOR_EACH(::vivace::cardiac::BuiltInBeats<Model, double>)
