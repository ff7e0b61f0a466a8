#include "vivace/engine/output/surface_mesh.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace vivace {
namespace {

using Triple = std::array<std::int32_t, 3>;
using Face = SurfaceMesh::Face;

/// The finalizer of SplitMix64.
std::uint64_t scrambled(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
}

Triple ascending(Triple nodes) {
    std::ranges::sort(nodes);
    return nodes;
}

/// The faces that no two tetrahedra of one region share. Sorting all faces would take a heart ten seconds and a
/// gigabyte. So each face first flips the bits of a hash at its nodes: a shared face does so twice, which leaves only
/// nodes on the surface marked, and only faces among those need sorting.
template <class RegionOf> std::vector<Face> open_faces(const Mesh& mesh, const RegionOf& region_of) {
    const auto for_each_face = [&](const auto& visit) {
        for (std::int32_t e = 0; e < std::ssize(mesh.tags); ++e) {
            const auto node = mesh.element(e);
            for (int k = 0; k < 4; ++k) visit(Face{{node[k], node[(k + 1) % 4], node[(k + 2) % 4]}, region_of(e), e});
        }
    };
    std::vector<std::uint64_t> keys(mesh.points.size()), marks(mesh.points.size());
    for (std::size_t node = 0; node < keys.size(); ++node) keys[node] = scrambled(node + 1);
    for_each_face([&](const Face& face) {
        const std::uint64_t hash =
            scrambled(keys[face.nodes[0]] + keys[face.nodes[1]] + keys[face.nodes[2]] + face.region);
        for (const std::int32_t node : face.nodes) marks[node] ^= hash;
    });
    std::vector<Face> faces, open;
    for_each_face([&](const Face& face) {
        if (std::ranges::all_of(face.nodes, [&](std::int32_t node) { return marks[node] != 0; }))
            faces.push_back({ascending(face.nodes), face.region, face.element});
    });
    const auto identity = [](const Face& face) { return std::tie(face.nodes, face.region); };
    std::ranges::sort(faces, {}, identity);
    for (std::size_t i = 0; i < faces.size(); ++i) {
        if (i + 1 < faces.size() && identity(faces[i]) == identity(faces[i + 1])) {
            ++i;
        } else {
            open.push_back(faces[i]);
        }
    }
    return open;
}

void turn_outward(const Mesh& mesh, Face& face) {
    const auto from_first = [&](const Vec3& point) { return point - mesh.points[face.nodes[0]]; };
    const Vec3 normal = cross(from_first(mesh.points[face.nodes[1]]), from_first(mesh.points[face.nodes[2]]));
    if (dot(normal, from_first(mesh.centroid(face.element))) > 0) std::swap(face.nodes[1], face.nodes[2]);
}

/// Nodes that share a cube of this size merge into the first of them.
SurfaceMesh merged(const Mesh& mesh, const std::vector<Face>& faces, double cube) {
    SurfaceMesh surface_mesh;
    std::map<std::array<double, 4>, std::int32_t> vertices;
    std::set<Triple> seen;
    for (const Face& face : faces) {
        Triple corners{};
        for (int k = 0; k < 3; ++k) {
            Vec3 at = mesh.points[face.nodes[k]];
            for (double& x : at) x = cube > 0 ? std::round(x / cube) : x;
            const auto [vertex, is_new] = vertices.try_emplace({at[0], at[1], at[2], static_cast<double>(face.region)},
                                                               static_cast<std::int32_t>(vertices.size()));
            if (is_new) surface_mesh.nodes.push_back(face.nodes[k]), surface_mesh.elements.push_back(face.element);
            corners[k] = vertex->second;
        }
        const Triple sorted = ascending(corners);
        if (sorted[0] != sorted[1] && sorted[1] != sorted[2] && seen.insert(sorted).second)
            surface_mesh.triangles.insert(surface_mesh.triangles.end(), corners.begin(), corners.end());
    }
    return surface_mesh;
}

}  // namespace

Scene SurfaceMesh::scene(const Mesh& mesh, std::string unit) const {
    Scene result{std::move(unit), {}, triangles, {}};
    for (const std::int32_t node : nodes) result.points.push_back(mesh.points[node]);
    return result;
}

SurfaceMesh surface_mesh_of(const Mesh& mesh, std::vector<Face> faces, double most) {
    double edges = 0;
    for (Face& face : faces) {
        if (mesh.corners == 4) turn_outward(mesh, face);
        edges += norm(mesh.points[face.nodes[1]] - mesh.points[face.nodes[0]]);
    }
    const double excess = static_cast<double>(faces.size()) / most;
    if (excess <= 1) return merged(mesh, faces, 0);
    const double edge = edges / static_cast<double>(faces.size());
    return merged(mesh, faces, edge * (mesh.corners == 2 ? excess : std::sqrt(excess)));
}

SurfaceMesh surface_mesh_of(const Mesh& mesh, Walls walls) {
    const auto region_of = [&](std::int32_t e) { return walls == Walls::between_regions ? mesh.tags[e] : 0; };
    std::vector<Face> faces;
    if (mesh.corners == 4) faces = open_faces(mesh, region_of);
    for (std::int32_t e = 0; mesh.corners < 4 && e < std::ssize(mesh.tags); ++e)
        faces.push_back({{mesh.element(e)[0], mesh.element(e)[1], mesh.element(e).back()}, region_of(e), e});
    return surface_mesh_of(mesh, std::move(faces), 80'000);
}

}  // namespace vivace
