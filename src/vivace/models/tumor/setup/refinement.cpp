#include "vivace/models/tumor/setup/refinement.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace vivace::tumor {

void Refinement::declare(Keys& keys) {
    keys.add("levels", levels, "How many times the spacing may double where the tissue is even. 0 is a uniform grid.")
        .at_least(0)
        .at_most(10);
    keys.add("threshold", threshold,
             "A block is refined where the tumor, its dead part, the matrix or the blood vessels change by more than "
             "this from voxel to voxel.")
        .above(0)
        .at_most(0.05);
    keys.add("window", window, "With levels: the box that frames and figures show. By default the whole grid.");
    keys.add("frame_voxels", frame_voxels, "With levels: frames show the finest level that needs no more voxels.")
        .at_least(4096)
        .at_most(1 << 30);
}

void Refinement::check_against(const Domain& grid, Problems& problems) const {
    if (levels == 0) return;
    const int coarsest = 1 << levels;
    std::vector<int> fitting;
    for (const int length : grid.lengths) fitting.push_back(std::max((length + coarsest - 1) / coarsest, 2) * coarsest);
    if (fitting != grid.lengths) {
        problems.add("refinement.levels",
                     "is {}, which needs a whole number of the coarsest voxels along each axis, and two at least. Try "
                     "grid.cells = [{}], or fewer levels.",
                     levels, fmt::join(fitting, ", "));
    }
    if (!window) return;
    if (window->center.size() != grid.lengths.size() || window->half.size() != grid.lengths.size()) {
        problems.add("refinement.window", "must list {} numbers for a point, one for each axis of the grid.",
                     grid.dimensions());
    } else if (window_in(grid).size() == 0) {
        problems.add("refinement.window", "lies outside the grid.");
    }
}

BlockTree Refinement::first_tree(const Domain& grid, const InitialTumor& start) const {
    const BlockTree bare(grid.dimensions(), grid.cells(), levels);
    std::vector<BlockTree::Id> wanted;
    std::vector<std::pair<Int3, int>> cubes{{{}, 1 << 15}};  // the first voxel and the side
    while (!cubes.empty()) {
        const auto [first, side] = cubes.back();
        cubes.pop_back();
        const Box box = grid.box().intersection({first, {first[0] + side, first[1] + side, first[2] + side}});
        if (box.size() == 0) continue;
        const Vec3 low = grid.center_of(box.first);
        const Vec3 high = grid.center_of({box.end[0] - 1, box.end[1] - 1, box.end[2] - 1});
        const bool last = side <= BlockTree::side / 2;
        // An image's distances may be somewhat too long, so larger cubes get the benefit of the doubt.
        if (start.clearance(0.5 * (low + high)) > (last ? 0.5 : 0.75) * norm(high - low)) continue;
        if (last) bare.cover(levels, box, wanted);
        for (int octant = 0; !last && octant < 8; ++octant) {
            const auto moved = [&, from = first, by = side / 2](int axis) {
                return from[axis] + (octant >> axis & 1) * by;
            };
            cubes.emplace_back(Int3{moved(0), moved(1), moved(2)}, side / 2);
        }
    }
    return bare.with(wanted);
}

Box Refinement::window_in(const Domain& grid) const {
    Box box = grid.box();
    for (int axis = 0; window && axis < grid.dimensions(); ++axis) {
        const auto voxels = [&](int side) {
            return std::clamp((window->center[axis] + side * window->half[axis]) / grid.spacing, 0.0,
                              1.0 * grid.lengths[axis]);
        };
        box.first[axis] = static_cast<int>(std::floor(voxels(-1) + 1e-6));
        box.end[axis] = static_cast<int>(std::ceil(voxels(1) - 1e-6));
    }
    return box;
}

FrameWindow Refinement::frame_window(const Domain& grid) const {
    if (levels == 0) return {0, grid.box(), grid};
    FrameWindow shown{levels, window_in(grid), grid};
    int scale = 1;
    for (; shown.level > 0 && shown.box.size() > static_cast<std::size_t>(frame_voxels); --shown.level, scale *= 2) {
        shown.box = halved(shown.box);
    }
    Domain& seen = shown.grid;
    seen.spacing *= scale;
    seen.low = seen.high = std::vector(grid.dimensions(), Domain::Wall::open);
    Vec3 first_center{};
    for (int axis = 0; axis < grid.dimensions(); ++axis) {
        const int cells = grid.lengths[axis] / scale;
        int& first = shown.box.first[axis] =
            std::min(shown.box.first[axis], cells - 2);  // a grid has two voxels at least
        int& end = shown.box.end[axis] = std::max(shown.box.end[axis], first + 2);
        seen.lengths[axis] = end - first;
        seen.origin[axis] = first * seen.spacing;
        if (first == 0 && !grid.is_open(axis, 0)) seen.low[axis] = Domain::Wall::mirror;
        if (end == cells && !grid.is_open(axis, 1)) seen.high[axis] = Domain::Wall::mirror;
        first_center[axis] = (first + 0.5) * scale - 0.5;
    }
    seen.placement.origin = grid.placement.world(first_center);
    for (Vec3& step : seen.placement.steps) step = scale * step;
    return shown;
}

}  // namespace vivace::tumor
