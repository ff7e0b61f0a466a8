#pragma once

// A user's cell model in the program's kernels.

#include "vivace/models/cardiac/adaptive/paced_beats.hpp"
#include "vivace/models/cardiac/ionic/cell_equations.hpp"
#include "vivace/models/cardiac/ionic/lazy_step.hpp"
#include "vivace/plugin/launch.hpp"

namespace vivace::plugin {

template <class Model, class Real> struct CellKernel : cardiac::LazyStep<Real> {
    using Arguments = cardiac::LazyStep<Real>;
    static constexpr int width = batch_width<Real>;

    VIVACE_INLINE void operator()(Lanes<width> i) const { this->template advance<cardiac::CellEquations<Model>>(i); }
};

template <class Model, class Real> struct PacedKernel : cardiac::PacedBeats<Real> {
    using Arguments = cardiac::PacedBeats<Real>;
    static constexpr int width = batch_width<Real>;

    VIVACE_INLINE void operator()(Lanes<width> i) const { this->template advance<cardiac::CellEquations<Model>>(i); }
};

template <class Model> void add_cell_model(PluginTable& table) {
    if constexpr (cardiac::CellEquations<Model>::is_adaptive) {
        table.kernels[cardiac::paced_plugin_kernel<float>] = launch<PacedKernel<Model, float>>;
        table.kernels[cardiac::paced_plugin_kernel<double>] = launch<PacedKernel<Model, double>>;
    }
    table.kernels[cardiac::plugin_kernel<float>] = launch<CellKernel<Model, float>>;
    table.kernels[cardiac::plugin_kernel<double>] = launch<CellKernel<Model, double>>;
    table.cell = cardiac::CellEquations<Model>::functions();
}

}  // namespace vivace::plugin
