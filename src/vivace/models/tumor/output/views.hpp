#pragma once

// Fields as the report shows them: mirrored into the whole that the grid stands for, and thinned out.

#include "vivace/engine/output/figures.hpp"
#include "vivace/models/tumor/grid/domain.hpp"

namespace vivace::tumor {

/// Evenly spaced voxels along one axis of the mirrored whole.
struct Samples {
    std::vector<int> voxels;
    std::vector<double> coordinates;
    Samples(const Domain& grid, int axis, int most);
    explicit Samples(int only) : voxels{only} {}
};

/// The values where the samples cross, x varying fastest.
std::vector<float> sampled(const BoxReader& read, const Domain& grid, const std::array<Samples, 3>& axes);

/// The mean over shells around a point, out to the farthest wall.
Curve radial_profile(const BoxReader& read, const Domain& grid, const Vec3& center);

/// The samples that a point lies between, each with its weight.
using Weights = std::vector<std::pair<std::size_t, double>>;

/// Where the sampled `share` has a level, with no layers; and the weights of each of its points.
std::pair<Scene, std::vector<Weights>> surface(const std::vector<float>& share, double level,
                                               const std::array<Samples, 3>& axes);

}  // namespace vivace::tumor
