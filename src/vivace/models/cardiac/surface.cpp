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

void Surface::add_point(const Tissue& tissue, std::int32_t node) {
    const auto point = static_cast<std::int32_t>(points_.size());
    points_.push_back(tissue.mesh().points[node]);
    if (tissue.scheme() == Scheme::fem) return terms_.push_back({node, point, 1});
    for (const std::int32_t element : tissue.elements_at(node))
        terms_.push_back({element, point, static_cast<float>(tissue.mass()[tissue.unknown_of()[element]])});
}

Surface::Surface(const Tissue& tissue) {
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
        const auto [vertex, is_new] = merged.emplace(cube, static_cast<std::int32_t>(points_.size()));
        if (is_new) add_point(tissue, corner);
        corner = vertex->second;
    }
    std::ranges::stable_sort(terms_, {}, &Term::id);
    for (std::size_t first = 0; mesh.corners > 2 && first < corners.size(); first += 3) {
        const std::span triangle(&corners[first], 3);
        if (std::set(triangle.begin(), triangle.end()).size() == 3)
            std::ranges::copy(triangle, std::back_inserter(triangles_));
    }
}

std::vector<float> Surface::sample(const BoxReader& field) const {
    std::vector<KnownMean> means(points_.size());
    auto term = terms_.begin();
    for (const Box& run : runs_of(field ? terms_.back().id + 1 : 0)) {
        const std::vector<float> values = field(run);
        for (; term != terms_.end() && term->id < run.end[0]; ++term)
            means[term->point].add(values[term->id - run.first[0]], term->weight);
    }
    std::vector<float> values(means.size());
    std::ranges::transform(means, values.begin(), &KnownMean::value);
    return values;
}

}  // namespace vivace::cardiac
