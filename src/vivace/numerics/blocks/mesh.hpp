#pragma once

#include "vivace/numerics/blocks/launch.hpp"
#include "vivace/numerics/blocks/route.hpp"

namespace vivace {

/// A tree's blocks, dealt to the ranks and laid out in a field, and the routes between them. Level 0 is the root's, and
/// each finer one is cut evenly along its curve. A rank's blocks lie in their order, each within two layers of ghosts,
/// so a field of the tree without its finest level is the start of a field of the whole tree.
class BlockMesh {
public:
    /// Makes no collective call.
    BlockMesh(Device device, const Communicator& ranks, BlockTree tree);

    Device device() const { return device_; }
    const Communicator& ranks() const { return *ranks_; }
    const BlockTree& tree() const { return tree_; }
    int dimensions() const { return tree_.dimensions(); }
    int finest() const { return tree_.finest(); }
    const Box& whole() const { return tree_.whole(finest()); }

    /// The numbers that a block takes in a field.
    static int block_size(int dimensions);
    std::size_t field_size() const { return std::max<std::size_t>(own_.size(), 1) * block_size(dimensions()); }
    int owner(int block) const { return homes_[block].rank; }
    const Layout& layout(int block) const { return homes_[block].layout; }
    Route::Leg leg(int from, int to, const Box& box) const;
    Route route(const std::vector<Route::Leg>& legs) const { return {device_, *ranks_, legs}; }

    /// This rank's blocks.
    BlockRange own() const { return {own_, on_device_.view()}; }
    BlockRange own(int level) const;
    const Buffer<Block>& own_on_device() const { return on_device_; }
    /// Where those of a level start in a field; or the field's end, beyond the finest.
    std::size_t start_of(int level) const { return std::size_t{1} * own_starts_[level] * block_size(dimensions()); }

    /// Ghosts come from the same level or else the next coarser one. `seams` revisits the latter, in place.
    struct GhostRoutes {
        Route all, seams;
    };
    struct LevelRoutes {
        GhostRoutes sides;  ///< one layer, on the faces alone
        Route to_parents, from_parents;
        std::array<Route, 3> faces_to_parents;
    };
    /// Both end in the coarse voxels along the seams. A voxel has one seam at most on each axis.
    struct SeamRoutes {
        Route from_fine, from_coarse;
    };
    struct Routes {
        std::vector<LevelRoutes> levels;
        GhostRoutes around;  ///< one layer, with edges and corners
        GhostRoutes deep;    ///< two layers, on the faces alone
        std::array<SeamRoutes, 3> seams;
    };
    const Routes& routes() const { return routes_; }

private:
    struct Home {
        int rank;
        Layout layout;
    };
    Box ghosts_of(int block, const Int3& direction, int depth) const;
    GhostRoutes ghost_routes(int first, int end, int depth, bool corners) const;
    LevelRoutes level_routes(int level) const;
    SeamRoutes seam_routes(int axis) const;

    Device device_;
    const Communicator* ranks_;
    BlockTree tree_;
    std::vector<Home> homes_;
    std::vector<Block> own_;
    Buffer<Block> on_device_;
    std::vector<int> own_starts_;
    Routes routes_;
};

}  // namespace vivace
