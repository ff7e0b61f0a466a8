#include "vivace/models/agents/stages/division.hpp"

#include "vivace/core/error.hpp"

namespace vivace::agents {

void DivisionStage::run(Tissue& tissue) {
    if (tissue.awaits_divisions() && divide(tissue)) tissue.refresh();  // the daughters have taken the ghosts' rows
}

bool DivisionStage::divide(Tissue& tissue) {
    const Timer timer = tissue.time(Timing::phenotype);
    Cells& cells = tissue.cells();
    const std::size_t parents = cells.size();
    const std::size_t count = mothers_.fill([&](const Appender<std::int32_t>& mothers) {
        for_each(tissue.device(), parents, FindMothers{.status = cells.view().status, .mothers = mothers});
    });
    if (std::string shortage = find_shortage(tissue, count); !shortage.empty()) {
        tissue.pause(std::move(shortage));
        return false;
    }
    const View<const std::int32_t> mothers = mothers_.items().view();
    cells.duplicate(mothers, count);
    make_room(births_, tissue.device(), count);
    for_each(tissue.device(), count,
             Divide{.tissue = tissue.view(),
                    .mothers = mothers,
                    .first_daughter = parents,
                    .births = births_.view(),
                    .clears_damage = tissue.model().parameters->before_1_14()});
    tissue.complete_divisions({.mothers = mothers, .count = count, .first_daughter = parents}, births_);
    return true;
}

std::string DivisionStage::find_shortage(Tissue& tissue, std::size_t births) {
    const auto rows = static_cast<double>(tissue.rows() + births);
    std::string shortage;
    if (rows > rows_with_room_) {
        // Arrays grow one by one and with some to spare, lists widen, and a checkpoint passes through the host.
        const double bytes = tissue.model().bytes_per_cell(tissue.columns(), tissue.neighbors().width());
        const MemoryNeed need{.host = 64 * rows + 96 * static_cast<double>(tissue.lineage().size() + births) + 3e7,
                              .device = bytes * (0.5 * rows + 1.5 * static_cast<double>(births))};
        try {
            require_memory(tissue.context(), need, "further growth");
            rows_with_room_ = 1.05 * rows;
        } catch (const InputError& error) {
            shortage = error.what();
        }
    }
    const Communicator& ranks = tissue.context().ranks;
    return all_sum(ranks, shortage.size()) == 0 ? "" : std::ranges::max(all_gather_text(ranks, shortage));
}

}  // namespace vivace::agents
