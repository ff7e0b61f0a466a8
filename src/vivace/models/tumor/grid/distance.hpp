#pragma once

#include <vector>

#include "vivace/core/box.hpp"
#include "vivace/core/vec3.hpp"

namespace vivace::tumor {

/// The Euclidean distance from each voxel's center to the surface of a mask, negative inside it.
/// The mask must have voxels of both kinds.
std::vector<float> signed_distance(const std::vector<bool>& mask, const Int3& cells, const Vec3& spacing);

}  // namespace vivace::tumor
