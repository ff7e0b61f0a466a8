#include "vivace/models/agents/mechanics/neighbors.hpp"

#include "vivace/core/error.hpp"

namespace vivace::agents {

void Neighbors::plan_bins(const CellExtents& own, const CellExtents& all, const Space& space) {
    reach_ = all.cells > 0 ? 2 * all.range.high : 0;
    skin_ = reach_ > 0 ? 0.12 * reach_ : space.voxel;
    // Ticks wrap after 65,536 um, so along a longer axis two cells in one folded bin could pass for neighbors.
    constexpr double longest_folded = 60000;
    const double most_bins = std::min(16.0 * static_cast<double>(own.cells) + 4096, 1e9);
    for (double size = 1.001 * (reach_ + skin_);; size *= 1.5) {
        Vec3 spanned{};
        for (int axis = 0; axis < 3; ++axis) {
            const Extent extent = own.cells > 0 ? own.position[axis] : Extent{0, 0};
            bins_.low[axis] = extent.low - size;
            spanned[axis] = std::floor((extent.high - extent.low) / size + 1e-6) + 3;
        }
        if (space.dimensions == 2) {
            bins_.low[2] = all.position[2].low - size / 2;
            spanned[2] = 1;
        }
        Vec3 period = spanned;
        const auto foldable = [&](int axis) { return spanned[axis] * size < longest_folded ? period[axis] : 0; };
        while (period[0] * period[1] * period[2] > most_bins) {
            int axis = foldable(0) > foldable(1) ? 0 : 1;
            if (foldable(2) > foldable(axis)) axis = 2;
            if (foldable(axis) < 6) break;
            period[axis] = std::ceil(period[axis] / 2);
        }
        if (period[0] * period[1] * period[2] > std::max(most_bins, 1e7)) continue;
        bins_.per_um = 1 / size;
        for (int axis = 0; axis < 3; ++axis) {
            bins_.spanned[axis] = static_cast<int>(spanned[axis]);
            bins_.period[axis] = static_cast<int>(period[axis]);
        }
        return;
    }
}

void Neighbors::fill_bins(const CellViews& cells, std::size_t rows) {
    make_room(keys_, device_, rows);
    for_each(device_, rows, FindBins{.cells = cells, .bins = bins_, .keys = keys_.view()});
    buckets_.sort(keys_.view(), rows, bins_.count() + 1);
}

void Neighbors::sort(Cells& cells) {
    fill_bins(cells.view(), cells.size());
    make_room(bodies_, device_, cells.size());
    cells.reorder(buckets_.order(), buckets_.items_before(bins_.count()), bodies_.view().data());
}

void Neighbors::make_bodies(const TissueView& tissue, std::size_t rows) {
    make_room(bodies_, device_, rows);
    make_room(anchors_, device_, rows);
    if (needs_.traits) make_room(traits_, device_, rows);
    const std::size_t affinities = needs_.affinities ? rows * tissue.biology.number.types : 0;
    if (affinities > std::numeric_limits<std::int32_t>::max())  // the force kernel's indices
        throw InputError("one rank cannot hold the adhesive affinities of {} cells. Use more ranks.", rows);
    if (needs_.affinities) make_room(affinities_, device_, affinities);
    for_each(device_, rows,
             MakeBodies{.tissue = tissue,
                        .bodies = bodies_.view(),
                        .anchors = anchors_.view(),
                        .traits = traits_.view(),
                        .root_affinity = affinities_.view()});
}

void Neighbors::search(const TissueView& tissue, std::size_t own, std::size_t rows) {
    make_room(count_, device_, own);
    count_.zero();
    for (Buffer<float>& column : work_) make_room(column, device_, rows);
    if (reach_ == 0) return;
    fill_lists(tissue, own, rows);
    if (needs_.rule.law != Law::none) return;  // which sets every force
    for (Buffer<float>& column : work_) column.zero();
}

void Neighbors::fill_lists(const TissueView& tissue, std::size_t own, std::size_t rows) {
    fill_bins(tissue.cells, rows);
    const std::size_t binned = rows == own ? own : buckets_.items_before(bins_.count());
    const auto ticks = [&](int axis) { return View(reinterpret_cast<std::uint32_t*>(work_[axis].view().data())); };
    const Candidates sorted{.position = {ticks(0), ticks(1), ticks(2)}, .range = work_[3].view()};
    for_each(device_, binned,
             ListCandidates{.tissue = tissue,
                            .rule = needs_.rule,
                            .half_skin = static_cast<float>(skin_ / 2),
                            .bodies = bodies_.view(),
                            .order = buckets_.order(),
                            .sorted = sorted});
    const auto search = [&]<int N>(std::integral_constant<int, N>) {
        return FillNeighborList<N>{.bins = bins_,
                                   .keys = keys_.view(),
                                   .start = buckets_.start(),
                                   .order = buckets_.order(),
                                   .sorted = sorted,
                                   .own = static_cast<std::int32_t>(own),
                                   .count = count_.view(),
                                   .entries = entries_.view(),
                                   .width = width_,
                                   .shortfall = shortfall_.view().data()};
    };
    for (std::uint64_t longest = 0;; width_ = static_cast<int>(longest + longest / 16 + 1)) {
        make_room(entries_, device_,
                  (own + NeighborListView::tile) * width_);  // the force kernel reads a turn ahead, into the padding
        shortfall_.upload(std::array{no_cell});
        if (device_.is_gpu()) {
            for_each(device_, binned, search(std::integral_constant<int, 1>()));
        } else {
            const auto kernel = search(std::integral_constant<int, simd_width<float>>());
            parallel_for(
                device_, binned, [kernel](std::size_t place) __attribute__((flatten)) { kernel(place); }, 256);
        }
        longest = ~shortfall_.download()[0];
        if (longest == 0) return;
    }
}

}  // namespace vivace::agents
