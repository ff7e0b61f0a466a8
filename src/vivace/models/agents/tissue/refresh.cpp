// What follows from the state of a tissue: who owns which cell, the ghosts, the neighbor lists and the windows of the
// substances. None of it can change a bit of the state.

#include "vivace/core/error.hpp"
#include "vivace/models/agents/tissue/tissue.hpp"

namespace vivace::agents {

void Tissue::publish_fields() {
    std::vector<FieldView> views;
    views.reserve(substances_.size());
    for (const auto& substance : substances_) views.push_back(substance->view());
    const auto same = [](const FieldView& a, const FieldView& b) {
        return a.values.data() == b.values.data() && a.layout.first == b.layout.first &&
               a.layout.stride == b.layout.stride;
    };
    if (!std::ranges::equal(views, published_, same)) fields_.upload(published_ = views);
}

void Tissue::rebalance() {
    const Int3& voxels = model_.space.voxels;
    Buffer<std::int64_t> own(device_, voxels[0] + voxels[1] + voxels[2]);
    for_each(device_, cells_.size(),
             CountLayers{.space = model_.space, .cells = cells_.view(), .histogram = own.view()});
    DomainDecomposition::Histogram histogram(own.size());
    const std::vector<std::int64_t> all = all_join(ranks_, own.download());
    for (std::size_t i = 0; i < all.size(); ++i) histogram[i % histogram.size()] += all[i];
    decomposition_.cut(histogram);
    next_balance_ = counts_.step + 100;  // cuts on voxel faces may be unable to do better
    timing_.rebalances += 1;
}

/// Hands cells to their owners, and measures the extents of this rank's and all ranks'.
CellExtents Tissue::share_cells(CellExtents& own) {
    for (;;) {
        if (ranks_.size() > 1) {
            const Timer timer = time(Timing::halo);
            must_sort_ = exchange_.migrate(cells_, decomposition_) || must_sort_;
        }
        {
            const Timer timer = time(Timing::lists);
            own = reduce(device_, cells_.size(), MeasureExtents{.tissue = view(), .rule = model_.range});
        }
        if (ranks_.size() == 1) return own;
        const Timer timer = time(Timing::halo);
        CellExtents all;
        std::int64_t most = 0;
        for (const CellExtents& extents : all_gather(ranks_, own)) {
            all += extents;
            most = std::max(most, extents.cells);
        }
        if (5 * most * ranks_.size() <= 6 * all.cells || counts_.step < next_balance_) return all;
        rebalance();
    }
}

/// Drops the cells that are gone, and now and then sorts the rest.
void Tissue::tidy_rows() {
    const Timer timer = time(Timing::lists);
    if (must_sort_ || ++unsorted_builds_ >= 8) {
        neighbors_.sort(view(), cells_);
        unsorted_builds_ = 0;
    } else if (has_gone_) {
        const std::size_t count = gone_.fill([&](const Appender<std::int32_t>& rows) {
            for_each(device_, cells_.size(), FindGone{.status = cells_.view().status, .rows = rows});
        });
        cells_.drop(gone_.items().download(0, count));
    }
    must_sort_ = has_gone_ = false;
}

void Tissue::refresh() {
    if (!stale_ && !needs_sort()) return;
    const Space& space = model_.space;
    CellExtents own;
    const CellExtents all = share_cells(own);
    if (all.cells != counts_.ledger.cells())
        throw SystemError("the count of cells does not balance at step {}: {} for {}. Please report this.",
                          counts_.step, all.cells, counts_.ledger.cells());
    largest_radius_ = all.radius.high;
    neighbors_.plan_bins(own, all, space);
    for (int axis = 0; axis < space.dimensions && space.is_periodic(); ++axis) {
        if (space.side(axis) > 2 * neighbors_.reach()) continue;
        throw NumericalError(
            "at {:.6g} min the cells reach {:.4g} um, which is half a periodic side. Use a larger domain.", view().time,
            neighbors_.reach());
    }
    tidy_rows();
    exchange_.drop_ghosts();
    if (has_ghosts() && neighbors_.reach() > 0) {
        const Timer timer = time(Timing::halo);
        exchange_.make_ghosts(cells_, decomposition_, 1.001 * (neighbors_.reach() + neighbors_.skin()));
    }

    {
        const Timer timer = time(Timing::lists);
        neighbors_.make_bodies(view(), rows());
    }
    {
        const Timer timer = time(Timing::halo);
        exchange_.refresh(neighbors_.bodies(), cells_.size());
    }
    {
        const Timer timer = time(Timing::lists);
        neighbors_.search(view(), cells_.size(), rows());
    }
    // A cell strays by half the skin at most, and reads a gradient.
    const int margin = static_cast<int>(neighbors_.skin() / 2 / space.voxel) + 3;
    std::vector<Box> windows;
    for (int rank = 0; rank < ranks_.size() && !substances_.empty(); ++rank)
        windows.push_back(decomposition_.region(rank, margin));
    for (const auto& substance : substances_) substance->set_windows(windows);
    publish_fields();
    stale_ = false;
    timing_.list_builds += 1;
}

}  // namespace vivace::agents
