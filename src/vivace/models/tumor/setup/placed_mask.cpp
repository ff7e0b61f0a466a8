#include "vivace/models/tumor/setup/placed_mask.hpp"

#include "vivace/core/exact_sum.hpp"
#include "vivace/models/tumor/grid/distance.hpp"

namespace vivace::tumor {
namespace {

/// `needed` are the grid's voxels that the tumor spans.
void fit_grid(Domain& grid, const Int3& needed, Problems& problems) {
    if (const double across = std::ranges::max(needed) * grid.spacing;
        grid.lengths.empty() && std::ranges::max(needed) > (problems.given("grid.spacing") ? 1024 : 128)) {
        return problems.add(
            "grid.spacing",
            "is {} mm, but the image's tumor is {:.3g} mm across. Try {:.2g} mm; the example tumor/segmentation has "
            "rates to match.",
            grid.spacing, across, across / 32);
    }
    if (grid.lengths.empty()) {
        for (const int length : needed) grid.lengths.push_back((2 * length + 7) / 8 * 8);
    }
    if (grid.dimensions() < 3)
        return problems.add("grid.cells", "must list three lengths, since the case has an image.");
    if (grid.is_halved(0) || grid.is_halved(1) || grid.is_halved(2))
        return problems.add("grid", "has an axis with one mirror, which would add a copy of the image's whole tumor.");
    if (const Int3 cells = grid.cells(); cells[0] < needed[0] || cells[1] < needed[1] || cells[2] < needed[2]) {
        return problems.add("grid.cells", "cannot hold the image's tumor, which spans [{}, {}, {}] voxels of {} mm.",
                            needed[0], needed[1], needed[2], grid.spacing);
    }
}

void sample_mask(const TumorMask& mask, const Box& kept, const Vec3& spacing, DiffuseEdge edge, PlacedMask& placed) {
    using Kind = TumorMask::Kind;
    // Under shear these distances are stretched, which changes the edge's width but not its place.
    const auto distances_to = [&](const auto& is_inside) {
        std::vector<bool> inside;
        kept.each([&](const Int3& p) { inside.push_back(is_inside(mask.at(p))); });
        return signed_distance(inside, placed.distances.cells, spacing);
    };
    placed.distances.values = distances_to([](Kind kind) { return kind != Kind::host; });
    std::vector<float>& dead = placed.dead_shares.values;
    dead.assign(kept.size(), mask.has(Kind::viable) ? 0 : 1);
    if (mask.has(Kind::viable) && mask.has(Kind::dead)) {  // each point takes after the nearer kind
        const std::vector<float> to_dead = distances_to([](Kind kind) { return kind == Kind::dead; });
        const std::vector<float> to_viable = distances_to([](Kind kind) { return kind == Kind::viable; });
        for (std::size_t i = 0; i < dead.size(); ++i)
            dead[i] = static_cast<float>(edge.inside((to_dead[i] - to_viable[i]) / 2));
    }
    if (!mask.dead_shares.empty()) copy_overlap(mask.scan.box(), mask.dead_shares, kept, dead);
}

}  // namespace

PlacedMask place_mask(const TumorMask& mask, Domain grid, DiffuseEdge edge, Problems& problems) {
    // The grid's axes are at right angles, and `shear` leads from an index of the scan to one along those.
    const Unsheared factors = without_shear(mask.scan.placement);
    const Placement& upright = factors.upright;
    const Placement& shear = factors.shear;
    const Vec3 spacing = upright.spacing();
    std::array<Extent, 3> along;
    mask.extent.each([&](const Int3& p) {
        if (mask.at(p) == TumorMask::Kind::host) return;
        const Vec3 index = shear.center_of(p);
        for (int axis = 0; axis < 3; ++axis) along[axis] += index[axis];
    });
    Int3 needed{};
    for (int axis = 0; axis < 3; ++axis) {
        const double length = along[axis].high - along[axis].low + 1;
        needed[axis] = static_cast<int>(std::min(std::ceil(length * spacing[axis] / grid.spacing), 1e9));
    }
    fit_grid(grid, needed, problems);
    problems.raise();

    // Only the tumor's surroundings are kept, with room for the tail of its edge.
    Box kept;
    Image lattice;
    Vec3 first_center{};  // of the grid, as an upright index
    for (int axis = 0; axis < 3; ++axis) {
        const int margin = 1 + static_cast<int>(std::min(4 / edge.steepness / spacing[axis], 32.0));
        kept.first[axis] = mask.extent.first[axis] - margin;
        kept.end[axis] = mask.extent.end[axis] + margin;
        const double middle = (along[axis].low + along[axis].high) / 2;
        first_center[axis] = middle - (grid.middle()[axis] - grid.spacing / 2) / spacing[axis];
        grid.placement.steps[axis] = grid.spacing / spacing[axis] * upright.steps[axis];
        lattice.cells[axis] = kept.length(axis);
    }
    for (int axis = 0; axis < 3; ++axis) {
        const double first = shear.center_of(kept.first)[axis];
        lattice.placement.origin[axis] = grid.spacing / 2 + (first - first_center[axis]) * spacing[axis];
        for (int step = 0; step < 3; ++step)
            lattice.placement.steps[step][axis] = shear.steps[step][axis] * spacing[axis];
    }
    grid.placement.origin = upright.world(first_center);
    grid.placement.space = mask.scan.placement.space;
    PlacedMask placed{.grid = std::move(grid), .distances = lattice, .dead_shares = lattice};
    sample_mask(mask, kept, spacing, edge, placed);
    return placed;
}

double PlacedMask::distance_at(const Vec3& point) const {
    const Vec3 index = distances.placement.index(point);
    Vec3 nearest = index;
    for (int axis = 0; axis < 3; ++axis) nearest[axis] = std::clamp(index[axis], 0.0, distances.cells[axis] - 1.0);
    return distances.sample(nearest) + norm(point - distances.placement.world(nearest));
}

}  // namespace vivace::tumor
