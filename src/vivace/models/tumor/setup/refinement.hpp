#pragma once

#include "vivace/models/tumor/setup/initial_tumor.hpp"
#include "vivace/numerics/blocks/tree.hpp"

namespace vivace::tumor {

/// What frames, NIfTI files and the report show: a box of one level of the grid.
struct FrameWindow {
    int level = 0;
    Box box;
    Domain grid;  ///< of that box alone
};

/// The [refinement] table.
struct Refinement {
    int levels = 0;
    double threshold = 0.01;
    std::optional<Cuboid> window;
    std::int64_t frame_voxels = 1 << 21;

    void declare(Keys& keys);
    /// Once the grid is known.
    void check_against(const Domain& grid, Problems& problems) const;

    /// The finest level holds all the tumor at the start. The first step gives up what it does not need.
    BlockTree first_tree(const Domain& grid, const InitialTumor& start) const;
    /// Without levels, the whole grid.
    FrameWindow frame_window(const Domain& grid) const;

private:
    /// In the finest voxels.
    Box window_in(const Domain& grid) const;
};

}  // namespace vivace::tumor
