#pragma once

#include "vivace/models/agents/phenotype/phenotype.hpp"
#include "vivace/models/agents/tissue/tissue.hpp"

namespace vivace::agents {

/// Rules, changes of type, volumes, damage, death and the cycle, in one kernel. It marks the cells that will divide.
struct PhenotypeStage final : Stage {
    static void declare_columns(const CompiledModel& model, Columns& columns) {
        columns.add_group<MotilityColumns>(model.has_motility);
        columns.add_group<DamageColumns>(model.has_damage);
        columns.add_behaviors(model.behavior_columns);
    }

    void run(Tissue& tissue) override {
        if (!tissue.phenotype_is_due()) return;
        launch(tissue);
        tissue.collect_counters(false);
        tissue.invalidate_lists();
    }

private:
    static void launch(Tissue& tissue) {
        const Timer timer = tissue.time(Timing::phenotype);
        const CompiledModel& model = tissue.model();
        const NumericsKeys& numerics = model.parameters->numerics;
        const SignalReader reader{.tissue = tissue.view(), .neighbor_list = tissue.neighbors().view()};
        const Phenotype::Options options{.transforms = model.transforms,
                                         .rules_first = numerics.rules_first,
                                         .exponential_chances = numerics.chances == Chances::exponential,
                                         .before_1_14 = model.parameters->before_1_14()};
        for_each(tissue.device(), tissue.cells().size(), Phenotype{reader, model.phenotype_dt(), options});
    }
};

}  // namespace vivace::agents
