#include "vivace/models/agents/tissue/tissue.hpp"

namespace vivace::agents {

Columns columns_of(const CompiledModel& model, StageList stages) {
    Columns columns;
    columns.add_group<CoreColumns>();
    for (const StageKind& kind : stages) kind.declare_columns(model, columns);
    return columns;
}

TissueView Tissue::view() {
    return {.space = model_.space,
            .biology = {.number = model_.vocabulary.number(),
                        .types = types_.view(),
                        .base = base_.view(),
                        .column = column_.view(),
                        .responses = responses_.view(),
                        .rules = rules_.view()},
            .cells = cells_.view(),
            .fields = fields_.view(),
            .counters = counters_.view().data(),
            .seed = seed_ + counts_.earlier_steps * 0xD1342543DE82EF95,
            .step = static_cast<std::uint32_t>(counts_.step),
            .time = static_cast<double>(counts_.step) * model_.dt};
}

bool Tissue::step() {
    auto stage = stages_.begin();
    if (awaits_divisions()) {  // the step was paused
        shortage_.clear();
        refresh();
        stage = std::ranges::find_if(stages_, &Stage::can_pause);
    }
    for (; stage != stages_.end(); ++stage) {
        (*stage)->run(*this);
        if (!shortage_.empty()) return false;
    }
    timing_.cell_steps += static_cast<double>(cells_.size());
    ++counts_.step;
    return true;
}

}  // namespace vivace::agents
