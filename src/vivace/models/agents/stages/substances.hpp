#pragma once

#include "vivace/models/agents/tissue/tissue.hpp"

namespace vivace::agents {

/// Has each substance's solver do one part of its work.
template <void (Substance::*Work)(const TissueView&, std::size_t)> struct SubstancesStage final : Stage {
    static bool is_needed(const CompiledModel& model) { return !model.substances.empty(); }

    void run(Tissue& tissue) override {
        const Timer timer = tissue.time(Timing::substances);
        for (const auto& substance : tissue.substances())
            std::invoke(Work, substance, tissue.view(), tissue.cells().size());
        tissue.publish_fields();
    }
};

using SubstancesBeforeCells = SubstancesStage<&Substance::before_cells>;
using SubstancesAfterCells = SubstancesStage<&Substance::after_cells>;

}  // namespace vivace::agents
