#pragma once

// Fields as the report shows them: mirrored into the whole that the grid stands for, and thinned out.

#include "vivace/engine/figures.hpp"
#include "vivace/models/tumor/domain.hpp"

namespace vivace::tumor {

/// Evenly spaced voxels along one axis of the mirrored whole.
struct Samples {
    std::vector<int> voxels;
    std::vector<double> coordinates;
    Samples(const Domain& grid, int axis, int most);
};

/// The plane of x and y at one z.
std::vector<float> slice(const std::vector<float>& field, const Domain& grid, const Samples& xs, const Samples& ys,
                         int z);

/// The mean over shells around a point, out to the farthest wall.
Curve radial_profile(const std::vector<float>& field, const Domain& grid, const Vec3& center);

/// The voxels that a point lies between, each with its weight.
using Weights = std::vector<std::pair<std::size_t, double>>;

/// Where `share` is one half, with no layers; and the weights of each of its points.
std::pair<Scene, std::vector<Weights>> surface(const std::vector<float>& share, const Domain& grid);

}  // namespace vivace::tumor
