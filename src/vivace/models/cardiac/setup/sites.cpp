#include "vivace/models/cardiac/setup/sites.hpp"

#include <algorithm>
#include <limits>

namespace vivace::cardiac {
namespace {

template <class Test> std::vector<std::int32_t> unknowns_where(const Discretization& tissue, const Test& test) {
    std::vector<std::int32_t> found;
    for (std::size_t unknown = 0; unknown < tissue.unknowns(); ++unknown) {
        if (test(unknown)) found.push_back(static_cast<std::int32_t>(unknown));
    }
    return found;
}

std::vector<std::int32_t> on_nodes(const Discretization& tissue, const std::vector<std::int32_t>& nodes,
                                   int corners_needed) {
    std::vector<bool> listed(tissue.mesh().points.size());
    for (const std::int32_t node : nodes) listed[node] = true;
    return unknowns_where(tissue, [&](std::size_t unknown) -> bool {
        const std::int32_t id = tissue.ids()[unknown];
        if (tissue.scheme() == Scheme::fem) return listed[id];
        return std::ranges::count_if(tissue.mesh().element(id), [&](std::int32_t node) { return listed[node]; }) >=
               corners_needed;
    });
}

/// So that rounding cannot push a node out of a box that ends on it, or break a tie.
double slack(const Discretization& tissue) { return 1e-6 * tissue.mean_edge(); }

}  // namespace

std::vector<std::int32_t> select_unknowns(const Discretization& tissue, const Stimulus& stimulus) {
    const Mesh& mesh = tissue.mesh();
    if (stimulus.nodes) return on_nodes(tissue, read_node_set(*stimulus.nodes, mesh.points.size()), 4);
    if (stimulus.ball) return unknowns_near(tissue, stimulus.ball->center, stimulus.ball->radius);
    if (stimulus.surface) {
        const auto surface = mesh.surfaces.find(*stimulus.surface);
        return surface == mesh.surfaces.end() ? std::vector<std::int32_t>()
                                              : on_nodes(tissue, surface->second.triangles, 3);
    }
    return unknowns_where(tissue, [&](std::size_t unknown) {
        const Vec3& at = tissue.positions()[unknown];
        if (stimulus.box)
            return std::min(std::ranges::min(at - stimulus.box->min), std::ranges::min(stimulus.box->max - at)) >=
                   -slack(tissue);
        const std::int32_t id = tissue.ids()[unknown];
        const auto tagged = [&](std::int32_t element) { return mesh.tags[element] == stimulus.tag; };
        return tissue.scheme() == Scheme::fv ? tagged(id) : std::ranges::any_of(tissue.elements_at(id), tagged);
    });
}

std::vector<std::int32_t> nearest_unknowns(const Discretization& tissue, const Vec3& point) {
    double least = std::numeric_limits<double>::infinity();
    for (const Vec3& at : tissue.positions()) least = std::min(least, norm(at - point));
    return unknowns_near(tissue, point, least);
}

std::vector<std::int32_t> unknowns_near(const Discretization& tissue, const Vec3& point, double radius) {
    return unknowns_where(tissue, [&](std::size_t unknown) {
        return norm(tissue.positions()[unknown] - point) <= radius + slack(tissue);
    });
}

}  // namespace vivace::cardiac
