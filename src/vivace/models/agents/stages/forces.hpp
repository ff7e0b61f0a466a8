#pragma once

#include "vivace/models/agents/mechanics/forces.hpp"
#include "vivace/models/agents/tissue/tissue.hpp"

namespace vivace::agents {

/// Sets each cell's sum of pair terms, Neighbors::forces(), and its pressure. Later stages may add to that sum.
struct ForcesStage final : Stage {
    static bool is_needed(const CompiledModel& model) { return model.law != Law::none; }

    void run(Tissue& tissue) override {
        const Timer timer = tissue.time(Timing::forces);
        const CompiledModel& model = tissue.model();
        if (model.law == Law::cortex) return launch<Law::cortex>(tissue);
        if (model.law == Law::spring) return launch<Law::spring>(tissue);
        model.uniform_traits ? launch<Law::quadratic, true>(tissue) : launch<Law::quadratic>(tissue);
    }

private:
    template <Law law, bool Uniform = false> static void launch(Tissue& tissue) {
        Neighbors& neighbors = tissue.neighbors();
        ForceConstants constants = tissue.model().forces;
        if (tissue.model().cuts_off) constants.cutoff = static_cast<float>(2 * tissue.largest_radius()) * ticks_per_um;
        for_each(tissue.device(), tissue.cells().size(),
                 Forces<law, Uniform>{.tissue = tissue.view(),
                                      .neighbor_list = neighbors.view(),
                                      .root_affinity = neighbors.root_affinities(),
                                      .constants = constants,
                                      .force = neighbors.forces()});
    }
};

}  // namespace vivace::agents
