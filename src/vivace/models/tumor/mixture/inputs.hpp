#pragma once

#include "vivace/models/tumor/equations/sharp_edge.hpp"
#include "vivace/models/tumor/mixture/parameters.hpp"
#include "vivace/models/tumor/setup/dose_maps.hpp"

namespace vivace::tumor {

/// What has been read and worked out for a run before it starts. Runs share its heavy parts.
struct Inputs {
    InitialTumor initial;
    FrameWindow window;
    Domain frame_grid;  ///< the window's, or every so many of its voxels
    DoseMaps dose_maps;
    bool has_t_cells;  ///< or may have them
    MemoryNeed memory;
    double disk;
};

/// It completes the grid of a case that has an image. `continues` says that the tissue will come from another run.
/// Throws InputError. Collective.
Inputs prepare_inputs(Parameters& parameters, bool continues, const Context& context, Problems& problems);

/// The density of vessels at the start, over the host's.
inline double initial_vessels(const InitialTumor::Shares& shares) {
    return std::lerp(1.0, shares.vessels, sharp_share(Batch<double, 1>(shares.tumor)).raw);
}

}  // namespace vivace::tumor
