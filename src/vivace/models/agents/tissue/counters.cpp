// How a tissue's ledger and flags follow what its kernels have done.

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/models/agents/tissue/tissue.hpp"

namespace vivace::agents {

void Tissue::collect_counters(bool with_ghosts) {
    if (with_ghosts) {
        const Timer timer = time(Timing::halo);
        exchange_.pack(neighbors_.bodies());
    }
    StepCounters own;
    StepCounters all;
    {
        const Timer timer = time(Timing::waiting);
        own = counters_.download()[0];
        counters_.zero();
        all = with_ghosts ? exchange_.send_with(own) : all_sum(ranks_, own);
    }
    if (with_ghosts) {
        const Timer timer = time(Timing::halo);
        exchange_.unpack(neighbors_.bodies() + cells_.size());
    }
    if (all.overflowed > 0) fail_together(ranks_, [&] { throw_if_overflowed(own); });
    Ledger& ledger = counts_.ledger;
    ledger.apoptoses += all.apoptoses;
    ledger.necroses += all.necroses;
    ledger.removed += all.removed;
    ledger.eaten += all.eaten;
    ledger.absorbed += all.absorbed;
    if (all.births > 0) counts_.awaits_divisions = 1;
    const std::int64_t gone = all.removed + all.eaten + all.absorbed;
    has_gone_ = has_gone_ || gone > 0;
    must_sort_ = must_sort_ || 64 * gone > ledger.cells();
    // A cut-off depends on the largest radius, and uniform forces do not read who is gone.
    const bool meals_are_shown = !has_ghosts() && !model_.cuts_off && !model_.uniform_traits;
    stale_ = stale_ || all.lists_expired + all.absorbed + (meals_are_shown ? 0 : all.eaten) > 0;
    step_too_large_ = step_too_large_ || all.step_too_large > 0;
}

void Tissue::throw_if_overflowed(const StepCounters& own) {
    if (own.overflowed == 0) return;
    const Buffer<std::int32_t> row(device_, std::vector{static_cast<std::int32_t>(own.overflowed_row)});
    const Records cell = cells_.pack(row.view(), 1);
    throw NumericalError("at {:.6g} min the {} of cell {} at {} um overflowed. {}", view().time,
                         cell.get<float>(0, Records::radius) < 5000 ? "velocity" : "volume",
                         cell.get<std::uint64_t>(0, Records::id), format_point(cell.position(0)),
                         "Too many cells may lie at one place, or a step may be too long for the forces and rates.");
}

void Tissue::complete_divisions(const Divisions& divisions, const Buffer<Birth>& births) {
    for (const auto& stage : stages_) stage->after_divisions(*this, divisions);
    if (model_.keeps_lineage()) std::ranges::copy(births.download(0, divisions.count), std::back_inserter(lineage_));
    counts_.ledger.births += all_sum(ranks_, static_cast<std::int64_t>(divisions.count));
    counts_.awaits_divisions = 0;
    must_sort_ = must_sort_ || 16 * divisions.count > divisions.first_daughter;
    stale_ = true;
}

}  // namespace vivace::agents
