#pragma once

#include "vivace/engine/output/figures.hpp"
#include "vivace/io/mesh.hpp"

namespace vivace {

/// What can be seen of a mesh, thinned to what a browser turns smoothly. A cable has vertices but no triangles.
struct SurfaceMesh {
    /// A side of a tetrahedron, a triangle, or a line with its last node twice. Regions share no vertices.
    struct Face {
        std::array<std::int32_t, 3> nodes;
        std::int32_t region, element;
    };
    std::vector<std::int32_t> nodes, elements;  ///< for each vertex: its node, and an element that has that node
    std::vector<std::int32_t> triangles;        ///< turned outward, for the lighting

    Scene scene(const Mesh& mesh, std::string unit) const;
};

/// From faces that the caller has found, thinned to about `most` of them.
SurfaceMesh surface_mesh_of(const Mesh& mesh, std::vector<SurfaceMesh::Face> faces, double most);

/// With walls between regions, each region has a closed surface.
enum class Walls { outside, between_regions };

/// Of the whole mesh.
SurfaceMesh surface_mesh_of(const Mesh& mesh, Walls walls);

}  // namespace vivace
