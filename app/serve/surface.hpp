#pragma once

#include "vivace/engine/figures.hpp"
#include "vivace/io/mesh.hpp"

namespace vivace::app::serve {

/// What can be seen of a mesh, thinned to what a browser turns smoothly. A cable has vertices but no triangles.
struct Surface {
    std::vector<std::int32_t> nodes, elements;  ///< for each vertex: its node, and an element that has that node
    std::vector<std::int32_t> triangles;

    Scene scene(const Mesh& mesh, std::string unit) const;
};

/// With walls between regions, each region has a closed surface and vertices of its own.
enum class Walls { outside, between_regions };

Surface surface_of(const Mesh& mesh, Walls walls);

}  // namespace vivace::app::serve
