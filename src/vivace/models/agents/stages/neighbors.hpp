#pragma once

#include "vivace/models/agents/tissue/tissue.hpp"

namespace vivace::agents {

/// Renews the lists at the start of a step. The phenotype is followed by new lists anyway, and often has no use for
/// them itself.
struct NeighborsBeforePhenotype final : Stage {
    void run(Tissue& tissue) override {
        if (!tissue.phenotype_is_due()) return tissue.renew_lists();
        if (tissue.model().senses_contact || tissue.needs_sort() || tissue.context().ranks.size() > 1) tissue.refresh();
    }
};

/// Renews them for the mechanics. Cells that only move have no use for new lists until the next step.
struct NeighborsBeforeMechanics final : Stage {
    void run(Tissue& tissue) override {
        const CompiledModel& model = tissue.model();
        if (model.law != Law::none || model.contact_events || tissue.needs_sort()) tissue.renew_lists();
    }
};

}  // namespace vivace::agents
