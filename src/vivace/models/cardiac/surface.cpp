#include "vivace/models/cardiac/surface.hpp"

#include <set>

namespace vivace::cardiac {
namespace {

/// Turned outward, for the lighting.
void add_face(const Mesh& mesh, std::size_t element, int face, std::vector<std::int32_t>& corners) {
    const auto node = [&](int k) { return mesh.element(element)[(face + k) % 4]; };
    const auto edge = [&](int k) { return mesh.points[node(k)] - mesh.points[node(1)]; };
    const bool inward = dot(cross(edge(2), edge(3)), edge(0)) > 0;
    corners.insert(corners.end(), {node(1), node(inward ? 3 : 2), node(inward ? 2 : 3)});
}

}  // namespace

float at_node(const Tissue& tissue, const std::vector<float>& field, std::size_t node) {
    if (field.empty()) return std::numeric_limits<float>::quiet_NaN();
    if (tissue.scheme() == Scheme::fem) return field[node];
    double sum = 0;
    double volume = 0;
    for (const std::int32_t element : tissue.elements_at(node)) {
        if (std::isnan(field[element])) continue;
        const double mass = tissue.mass()[tissue.unknown_of()[element]];
        sum += mass * field[element];
        volume += mass;
    }
    return static_cast<float>(sum / volume);
}

Surface::Surface(const Tissue& tissue) : tissue_(tissue) {
    const Mesh& mesh = tissue.mesh();
    std::vector<std::int32_t> corners;
    for (std::size_t e = 0; e < mesh.elements(); ++e) {
        if (!tissue.conducts(e)) continue;
        if (mesh.corners < 4) std::ranges::copy(mesh.element(e), std::back_inserter(corners));
        for (int face = 0; mesh.corners == 4 && face < 4; ++face) {
            if (tissue.across(e)[face] < 0) add_face(mesh, e, face, corners);
        }
    }
    constexpr double most_corners = 150'000;
    const double excess = static_cast<double>(corners.size()) / most_corners;
    const double cell = excess <= 1 ? 0 : tissue.mean_edge() * (mesh.corners == 2 ? 4 * excess : std::sqrt(excess));

    // Nodes that share a cube of that size merge into the first of them.
    std::map<std::array<double, 3>, std::int32_t> merged;
    for (std::int32_t& corner : corners) {
        Vec3 cube = mesh.points[corner];
        for (double& x : cube) x = cell > 0 ? std::round(x / cell) : x;
        const auto [vertex, is_new] = merged.emplace(cube, static_cast<std::int32_t>(nodes_.size()));
        if (is_new) nodes_.push_back(corner);
        corner = vertex->second;
    }
    for (std::size_t first = 0; mesh.corners > 2 && first < corners.size(); first += 3) {
        const std::span triangle(&corners[first], 3);
        if (std::set(triangle.begin(), triangle.end()).size() == 3)
            std::ranges::copy(triangle, std::back_inserter(triangles_));
    }
}

std::vector<float> Surface::sample(const std::vector<float>& field) const {
    std::vector<float> values;
    values.reserve(nodes_.size());
    for (const std::int32_t node : nodes_) values.push_back(at_node(tissue_, field, node));
    return values;
}

Scene Surface::scene(std::vector<Layer> layers) const {
    Scene result{"mm", {}, triangles_, std::move(layers)};
    for (const std::int32_t node : nodes_) result.points.push_back(tissue_.mesh().points[node]);
    return result;
}

}  // namespace vivace::cardiac
