#pragma once

#include <algorithm>

#include "vivace/core/json.hpp"
#include "vivace/engine/context/context.hpp"
#include "vivace/io/images/nifti.hpp"
#include "vivace/models/tumor/setup/region.hpp"

namespace vivace::tumor {

/// The tumor of a segmented scan or of a table of cells, on that image's own voxels. It keeps only the box around it.
struct TumorMask {
    enum class Kind : std::uint8_t { host, viable, dead };

    Image scan;                      ///< its size and placement, without its values
    Box extent;                      ///< of the tumor
    std::vector<Kind> kinds;         ///< of the extent's voxels
    std::vector<float> dead_shares;  ///< of a table: the dead share of the cells near each of the scan's voxels
    double volume = 0;               ///< in mm^3: of the tumor's voxels, or of a table's cells

    Kind at(const Int3& voxel) const { return extent.contains(voxel) ? kinds[extent.number(voxel)] : Kind::host; }
    bool has(Kind kind) const { return std::ranges::find(kinds, kind) != kinds.end(); }
};

/// All that a region's mask depends on, as a key of shared_input(). Only a table of cells heeds the grid's spacing.
Json mask_source(const Region& region, double spacing);

/// Of the region that a case has under `key`. Runs share it. Throws InputError. Collective.
std::shared_ptr<const TumorMask> read_mask(const Region& region, const std::string& key, double spacing,
                                           const Context& context, Problems& problems);

}  // namespace vivace::tumor
