#include "vivace/models/agents/mechanics/neighbors.hpp"

#include <utility>

#include "vivace/core/error.hpp"

namespace vivace::agents {

void Neighbors::plan_bins(const CellExtents& own, const CellExtents& all, const Space& space) {
    const double largest = all.cells > 0 ? all.range.high : 0;
    const double mean = all.range_sum / static_cast<double>(std::max<std::int64_t>(all.cells, 1));
    // A second search costs about as much as bins half as wide again. Each further class has up to thrice the range.
    const double usual = largest > 2 * mean ? 1.25 * mean : largest;
    const double span = usual > 0 ? largest / usual : 1;
    class_count_ = std::min(1 + static_cast<int>(std::ceil(std::log(span) / std::log(3))), SizeClasses::most);
    reach_ = 2 * largest;
    skin_ = reach_ > 0 ? 0.12 * 2 * usual : space.voxel;
    std::uint32_t keys = 0;
    for (int size = 0; size < class_count_; ++size) {
        SizeClass& each = classes_.at(size);
        const double range = size + 1 < class_count_ ? usual * std::pow(span, size / (class_count_ - 1.0)) : largest;
        each.range = static_cast<float>(range);
        each.bins = bins_for(range, own, all, space);
        each.first_key = std::exchange(keys, keys + each.bins.count());
        each.width = std::max(each.width, classes_.at(std::max(size - 1, 0)).width);
    }
    class_table_.upload(classes_);
}

SizeClasses Neighbors::classes() const {
    const SizeClass& last = classes_.at(class_count_ - 1);
    return {.all = class_table_.view(),
            .count = class_count_,
            .rule = needs_.rule,
            .no_key = last.first_key + last.bins.count()};
}

Bins Neighbors::bins_for(double range, const CellExtents& own, const CellExtents& all, const Space& space) const {
    Bins bins{};
    // Ticks wrap after 65,536 um, so along a longer axis two cells in one folded bin could pass for neighbors.
    constexpr double longest_folded = 60000;
    const double most_bins = std::min(16.0 * static_cast<double>(own.cells) + 4096, 5e8);
    for (double size = 1.001 * (2 * range + skin_);; size *= 1.5) {
        Vec3 spanned{};
        for (int axis = 0; axis < 3; ++axis) {
            const Extent extent = own.cells > 0 ? own.position[axis] : Extent{0, 0};
            bins.low[axis] = extent.low - size;
            spanned[axis] = std::floor((extent.high - extent.low) / size + 1e-6) + 3;
        }
        if (space.dimensions == 2) {
            bins.low[2] = all.position[2].low - size / 2;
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
        bins.per_um = 1 / size;
        for (int axis = 0; axis < 3; ++axis) {
            bins.spanned[axis] = static_cast<int>(spanned[axis]);
            bins.period[axis] = static_cast<int>(period[axis]);
        }
        return bins;
    }
}

void Neighbors::fill_bins(const TissueView& tissue, std::size_t rows) {
    make_room(keys_, device_, rows);
    for_each(device_, rows, FindBins{.tissue = tissue, .classes = classes(), .keys = keys_.view()});
    buckets_.sort(keys_.view(), rows, classes().no_key + 1);
}

void Neighbors::sort(const TissueView& tissue, Cells& cells) {
    fill_bins(tissue, cells.size());
    make_room(bodies_, device_, cells.size());
    cells.reorder(buckets_.order(), buckets_.items_before(classes().no_key), bodies_.view().data());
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

void Neighbors::make_lists_room(const TissueView& tissue, std::size_t own) {
    const std::size_t tiles = own / ListLayout::tile + 1;
    std::size_t rooms = tiles * width();
    if (class_count_ > 1) {
        make_room(starts_, device_, tiles + 1);
        for_each(device_, tiles + 1,
                 FindRooms{.tissue = tissue, .classes = classes(), .cells = own, .rooms = starts_.view()});
        buckets_.accumulate(starts_.view(), tiles + 1);
        rooms = starts_.download(tiles, 1)[0];
    }
    make_room(entries_, device_, rooms * ListLayout::tile);  // the force kernel reads a turn ahead, into the padding
}

void Neighbors::fill_lists(const TissueView& tissue, std::size_t own, std::size_t rows) {
    fill_bins(tissue, rows);
    const std::size_t binned = rows == own ? own : buckets_.items_before(classes().no_key);
    const auto ticks = [&](int axis) { return View(reinterpret_cast<std::uint32_t*>(work_[axis].view().data())); };
    const Candidates sorted{.position = {ticks(0), ticks(1), ticks(2)}, .range = work_[3].view()};
    for_each(device_, binned,
             ListCandidates{.tissue = tissue,
                            .rule = needs_.rule,
                            .half_skin = static_cast<float>(skin_ / 2),
                            .bodies = bodies_.view(),
                            .order = buckets_.order(),
                            .sorted = sorted});
    for (bool all_fit = false; !all_fit;) {
        make_lists_room(tissue, own);
        shortfall_.upload(std::vector(shortfall_.size(), no_cell));
        const Search search{.start = buckets_.start(),
                            .order = buckets_.order(),
                            .sorted = sorted,
                            .own = static_cast<std::int32_t>(own),
                            .layout = layout(),
                            .count = count_.view(),
                            .entries = entries_.view(),
                            .shortfall = shortfall_.view()};
        for (int size = 0; size < class_count_; ++size) {
            if (device_.is_gpu()) {
                for_each(device_, binned, FillNeighborList<1>{search, classes_.at(size), size, keys_.view()});
            } else {
                const FillNeighborList<simd_width<float>> kernel{search, classes_.at(size), size, keys_.view()};
                repeated_for(
                    device_, binned, [kernel](std::size_t place) __attribute__((flatten)) { kernel(place); });
            }
        }
        if (class_count_ > 1)
            for_each(device_, rows,
                     AddLargerNeighbors{search, tissue, classes(), bodies_.view(), static_cast<float>(skin_ / 2)});
        all_fit = !widen_lists();
    }
}

/// Returns whether any was too short.
bool Neighbors::widen_lists() {
    const std::vector<std::uint64_t> shortfalls = shortfall_.download();
    if (std::ranges::min(shortfalls) == no_cell) return false;
    int least = 0;
    for (int size = 0; size < class_count_; ++size) {
        const auto longest = static_cast<int>(~shortfalls[size]);
        least = classes_.at(size).width = std::max({least, classes_.at(size).width, longest + longest / 16 + 1});
    }
    class_table_.upload(classes_);
    return true;
}

}  // namespace vivace::agents
