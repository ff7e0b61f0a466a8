#include "vivace/numerics/blocks/mesh.hpp"

#include <limits>

#include "vivace/core/error.hpp"

namespace vivace {
namespace {

constexpr int ghost_layers = 2;
constexpr int padded_side = BlockTree::side + 2 * ghost_layers;

}  // namespace

int BlockMesh::block_size(int dimensions) {
    constexpr int overrun = 32;  // a row's last batch stays out of the next block, which may be another thread's
    return std::array{padded_side, square(padded_side), cube(padded_side)}.at(dimensions - 1) + overrun;
}

BlockMesh::BlockMesh(Device device, const Communicator& ranks, BlockTree tree)
    : device_(device), ranks_(&ranks), tree_(std::move(tree)) {
    const Int3 stride{1, dimensions() > 1 ? padded_side : 0, dimensions() > 2 ? square(padded_side) : 0};
    const int origin = ghost_layers * (2 + stride[1] + stride[2]);  // rows start on 16 bytes
    std::vector<int> held(ranks.size());
    for (int level = 0; level <= finest(); ++level) {
        own_starts_.push_back(static_cast<int>(own_.size()));
        const int first = tree_.first_of(level);
        const int end = tree_.first_of(level + 1);
        for (int block = first; block < end; ++block) {
            const auto rank = static_cast<int>(level == 0 ? 0 : 1LL * (block - first) * ranks.size() / (end - first));
            if (held[rank] + 2 > std::numeric_limits<int>::max() / block_size(dimensions())) {
                throw InputError("one rank cannot hold more than {} blocks. Use more ranks.", held[rank]);
            }
            const Box box = tree_.box(block);
            const Layout place{tree_.whole(level).end, box.first, stride,
                               origin + held[rank]++ * block_size(dimensions())};
            homes_.push_back({rank, place});
            if (rank == ranks.rank())
                own_.push_back({place, box, level, tree_.covered(block), dimensions() * (finest() - level)});
        }
    }
    own_starts_.push_back(static_cast<int>(own_.size()));
    on_device_ = {device, own_};

    for (int level = 0; level <= finest(); ++level) routes_.levels.push_back(level_routes(level));
    routes_.around = ghost_routes(0, tree_.size(), 1, true);
    routes_.deep = ghost_routes(0, tree_.size(), 2, false);
    for (int axis = 0; axis < dimensions(); ++axis) routes_.seams[axis] = seam_routes(axis);
}

BlockRange BlockMesh::own(int level) const {
    const int first = own_starts_[level];
    return {std::span(own_).subspan(first, own_starts_[level + 1] - first), on_device_.view() + first};
}

Route::Leg BlockMesh::leg(int from, int to, const Box& box) const {
    return {owner(from), owner(to), {layout(from), layout(to), box, tree_.level(to) - tree_.level(from)}};
}

/// Empty beyond a wall.
Box BlockMesh::ghosts_of(int block, const Int3& direction, int depth) const {
    const Box box = tree_.box(block);
    Box ghosts = box.grown(depth);
    for (int axis = 0; axis < 3; ++axis) {
        if (direction[axis] >= 0) ghosts.first[axis] = direction[axis] > 0 ? box.end[axis] : box.first[axis];
        if (direction[axis] <= 0) ghosts.end[axis] = direction[axis] < 0 ? box.first[axis] : box.end[axis];
    }
    return ghosts.intersection(tree_.whole(tree_.level(block)));
}

BlockMesh::GhostRoutes BlockMesh::ghost_routes(int first, int end, int depth, bool corners) const {
    std::vector<Route::Leg> all;
    std::vector<Route::Leg> seams;
    for (int block = first; block < end; ++block) {
        const int level = tree_.level(block);
        Box{{-1, -1, -1}, {2, 2, 2}}.each([&](const Int3& direction) {
            const auto axes = 3 - std::ranges::count(direction, 0);
            if (axes == 0 || (axes > 1 && !corners)) return;
            const Box ghosts = ghosts_of(block, direction, depth);
            if (ghosts.size() == 0) return;
            const std::vector<int> peer = tree_.touching(level, ghosts);
            all.push_back(leg(peer.empty() ? tree_.touching(level - 1, halved(ghosts)).at(0) : peer[0], block, ghosts));
            if (peer.empty()) seams.push_back(leg(block, block, ghosts));
        });
    }
    return {route(all), route(seams)};
}

BlockMesh::LevelRoutes BlockMesh::level_routes(int level) const {
    const int first = tree_.first_of(level);
    const int end = tree_.first_of(level + 1);
    std::vector<Route::Leg> up;
    std::vector<Route::Leg> down;
    std::array<std::vector<Route::Leg>, 3> faces;
    for (int block = first; level > 0 && block < end; ++block) {
        const Box octant = halved(tree_.box(block));
        const int parent = tree_.touching(level - 1, octant).at(0);
        up.push_back(leg(block, parent, octant));
        down.push_back(leg(parent, block, tree_.box(block)));
        for (int axis = 0; axis < dimensions(); ++axis) {
            // A face between two blocks is held by both. It is sent by the upper one, or the only one.
            Int3 upward{};
            upward[axis] = 1;
            Box sent = octant;
            if (tree_.touching(level, ghosts_of(block, upward, 1)).empty()) ++sent.end[axis];
            Box beside = sent;
            --beside.first[axis];
            for (const int coarse : tree_.touching(level - 1, beside)) {
                Box held = tree_.box(coarse);
                ++held.end[axis];
                faces[axis].push_back(leg(block, coarse, held.intersection(sent)));
            }
        }
    }
    return {ghost_routes(first, end, 1, false),
            route(up),
            route(down),
            {route(faces[0]), route(faces[1]), route(faces[2])}};
}

BlockMesh::SeamRoutes BlockMesh::seam_routes(int axis) const {
    std::vector<Route::Leg> from_fine;
    std::vector<Route::Leg> from_coarse;
    for (int block = tree_.first_of(1); block < tree_.size(); ++block) {
        for (const int face : {0, 1}) {
            Int3 direction{};
            direction[axis] = 1 - 2 * face;  // the coarse voxel's low face looks at the fine block's high one
            const Box ghosts = ghosts_of(block, direction, 1);
            if (ghosts.size() == 0 || !tree_.touching(tree_.level(block), ghosts).empty()) continue;
            const int coarse = tree_.touching(tree_.level(block) - 1, halved(ghosts)).at(0);
            from_fine.emplace_back(leg(block, coarse, halved(ghosts))).patch.face = face;
            from_coarse.emplace_back(leg(coarse, coarse, halved(ghosts))).patch.face = face;
        }
    }
    return {route(from_fine), route(from_coarse)};
}

}  // namespace vivace
