// A diffuse edge adds volume to a convex shape, so each edge of the start is shifted inward to make up for that.

#include <nlohmann/json.hpp>

#include "vivace/comm/collectives.hpp"
#include "vivace/core/describe_keys.hpp"
#include "vivace/core/exact_sum.hpp"
#include "vivace/device/for_each.hpp"
#include "vivace/engine/context/input_cache.hpp"
#include "vivace/models/tumor/setup/initial_tumor.hpp"

namespace vivace::tumor {
namespace {

/// The shift, within twice `reach`, at which a volume that falls with it has its target.
template <class Volume> double bisect(const Volume& volume_at, double target, double reach) {
    double shift = 0;
    for (int halving = 0; halving < 30; ++halving, reach /= 2) shift += volume_at(shift) > target ? reach : -reach;
    return shift;
}

struct MatchedShifts {
    std::vector<double> by_region;
};

/// This rank's part of a box of voxels.
struct OwnVoxels {
    Box box;
    std::size_t first, count;

    OwnVoxels(const Box& all, const Communicator& ranks)
        : box(all),
          first(all.size() * ranks.rank() / ranks.size()),
          count(all.size() * (ranks.rank() + 1) / ranks.size() - first) {}
    Int3 operator[](std::size_t i) const { return box.voxel(first + i); }
};

/// The voxels within some distance of the points in these extents.
Box voxels_near(const Domain& grid, const std::array<Extent, 3>& extents, double distance) {
    Vec3 low{};
    Vec3 high{};
    for (int axis = 0; axis < 3; ++axis) {
        low[axis] = extents[axis].low - distance;
        high[axis] = extents[axis].high + distance;
    }
    return Box{grid.voxel_at(low), grid.voxel_at(high)}.grown(1).intersection(grid.box());
}

/// Sums shares between 0 and 1 as whole numbers, which add up to the same on any number of ranks.
template <class Share> double sum_over_ranks(const Context& context, std::size_t count, const Share& share) {
    constexpr double grain = 1 << 24;
    const auto grains = [&](std::size_t i) { return std::llround(grain * share(i)); };
    return static_cast<double>(all_sum(context.ranks, parallel_sum(context.device, count, grains))) / grain;
}

}  // namespace

void InitialTumor::match_volume(const Domain& grid, const Context& context) {
    for (std::size_t i = 0; i < regions_.size(); ++i) {
        if (!regions_[i].is_mask()) shifts_[i] = shift_of_shape(regions_[i]);
    }
    if (context.planned_ranks > 0) return;
    InputCache::Files others;
    const auto matched = shared_input(context, geometry(grid), others, [&] {
        if (mask_) match_image(grid, context);
        match_overlaps(grid, context);
        return MatchedShifts{shifts_};
    });
    shifts_ = matched->by_region;
}

Json InitialTumor::geometry(Domain grid) const {
    Json key{{"grid", resolved(slot_of(grid))}, {"steepness", edge_.steepness}, {"mask_volume", mask_volume_}};
    for (Region region : regions_) {
        region.dead = 0;
        region.vessels = 0;
        key["regions"].push_back(resolved(slot_of(region)));
    }
    return key;
}

/// In unbounded space, so that it does not matter where a wall cuts the shape. The smooth shape is a mixture of sharp
/// ones, whose offsets have the logistic distribution.
double InitialTumor::shift_of_shape(const Region& region) const {
    const double slice = 0.1 / edge_.steepness;
    const auto volume_at = [&](double shift) {
        double sum = 0;
        for (int i = -100; i <= 200; ++i) {
            const double density = edge_.steepness / (2 * square(std::cosh(edge_.steepness * slice * i)));
            sum += density * slice * region.volume(slice * i - shift);
        }
        return sum;
    };
    return bisect(volume_at, region.volume(0), 8 / edge_.steepness);
}

double InitialTumor::matching_shift(const std::vector<float>& distances, double voxels, double reach,
                                    const Context& context) const {
    const auto volume_at = [&](double shift) {
        return sum_over_ranks(context, distances.size(),
                              [&](std::size_t i) { return edge_.inside(distances[i] + shift); });
    };
    return bisect(volume_at, voxels, reach);
}

void InitialTumor::match_image(const Domain& grid, const Context& context) {
    const double reach = 8 / edge_.steepness + grid.spacing + std::ranges::max(mask_->scan.placement.spacing());
    std::array<Extent, 3> extents;
    Box{{}, {2, 2, 2}}.each([&](const Int3& corner) {
        const Int3& cells = placed_->distances.cells;
        const Vec3 point =
            placed_->distances.placement.center_of({corner[0] * cells[0], corner[1] * cells[1], corner[2] * cells[2]});
        for (int axis = 0; axis < 3; ++axis) extents[axis] += point[axis];
    });
    // Farther from the image's tumor, no shift leaves a grain of it.
    const OwnVoxels near(voxels_near(grid, extents, 2 * reach + 9 / edge_.steepness), context.ranks);
    std::vector<float> distances(near.count);
    parallel_for(context.device, near.count, [&](std::size_t i) {
        distances[i] = static_cast<float>(placed_->distance_at(grid.center_of(near[i])));
    });
    const auto image = std::ranges::find_if(regions_, &Region::is_mask) - regions_.begin();
    shifts_[image] = matching_shift(distances, mask_volume_ / cube(grid.spacing), reach, context);
}

/// The union of boxes and balls whose edges meet lacks some volume along its creases.
void InitialTumor::match_overlaps(const Domain& grid, const Context& context) {
    const double tail = 8 / edge_.steepness;
    std::vector<const Region*> joined;
    std::array<Extent, 3> extents;
    for (const Region& region : regions_) {
        const auto meets = [&](const Region& other) {
            if (&other == &region || other.is_mask()) return false;
            const Vec3 apart = other.center() - region.center();
            const Vec3 within = other.half() + region.half();
            return std::ranges::all_of(std::array{0, 1, 2},
                                       [&](int axis) { return std::abs(apart[axis]) < within[axis] + tail / 2; });
        };
        if (region.is_mask() || std::ranges::none_of(regions_, meets)) continue;
        joined.push_back(&region);
        for (int axis = 0; axis < 3; ++axis) {
            extents[axis] += region.center()[axis] - region.half()[axis];
            extents[axis] += region.center()[axis] + region.half()[axis];
        }
    }
    if (joined.empty()) return;
    const OwnVoxels near(voxels_near(grid, extents, tail), context.ranks);
    constexpr std::size_t most_voxels = 1 << 24;  // a larger union dwarfs its creases
    if (near.box.size() > most_voxels) return;

    constexpr int parts = 6;  // along each side of a voxel that the surface may cut
    Box samples{{}, {1, 1, 1}};
    std::fill_n(samples.end.begin(), grid.dimensions(), parts);
    std::vector<float> distances(near.count, std::numeric_limits<float>::max());
    const double voxels = sum_over_ranks(context, near.count, [&](std::size_t i) {
        const Vec3 center = grid.center_of(near[i]);
        std::vector<const Region*> cutting;
        bool filled = false;
        for (const Region* region : joined) {
            distances[i] = std::min(distances[i], static_cast<float>(distance(*region, center)));
            const double sharp = region->distance(center);
            filled |= sharp < -grid.spacing;
            if (sharp < grid.spacing) cutting.push_back(region);
        }
        if (filled || cutting.empty()) return filled ? 1.0 : 0.0;
        double covered = 0;
        samples.each([&](const Int3& sample) {
            Vec3 point = center;
            for (int axis = 0; axis < grid.dimensions(); ++axis)
                point[axis] += ((sample[axis] + 0.5) / parts - 0.5) * grid.spacing;
            double nearest = grid.spacing;
            for (const Region* region : cutting) nearest = std::min(nearest, region->distance(point));
            covered += std::clamp(0.5 - nearest * parts / grid.spacing, 0.0, 1.0);
        });
        return covered / static_cast<double>(samples.size());
    });
    const double shift = matching_shift(distances, voxels, 1 / edge_.steepness, context);
    for (const Region* region : joined) shifts_[region - regions_.data()] += shift;
}

}  // namespace vivace::tumor
