#pragma once

#include "vivace/models/agents/mechanics/motion.hpp"
#include "vivace/models/agents/tissue/tissue.hpp"

namespace vivace::agents {

/// Moves the cells, and finds whether any has outrun its list.
struct MotionStage final : Stage {
    void run(Tissue& tissue) override {
        const Timer timer = tissue.time(Timing::motion);
        tissue.model().passive ? launch<true>(tissue) : launch<false>(tissue);
    }

private:
    template <bool Passive> static void launch(Tissue& tissue) {
        const CompiledModel& model = tissue.model();
        Neighbors& neighbors = tissue.neighbors();
        for_each(tissue.device(), tissue.cells().size(),
                 Move<Passive>{.tissue = tissue.view(),
                               .law = model.law,
                               .dt = model.dt,
                               .soft_wall = model.parameters->domain.soft_wall,
                               .gradient_floor = model.gradient_floor,
                               .force = neighbors.forces(),
                               .bodies = neighbors.bodies(),
                               .anchors = neighbors.anchors(),
                               .max_displacement = static_cast<float>(0.499 * neighbors.skin()) * ticks_per_um});
    }
};

}  // namespace vivace::agents
