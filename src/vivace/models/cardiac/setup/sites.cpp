#include "vivace/models/cardiac/setup/sites.hpp"

#include <algorithm>
#include <limits>

#include "vivace/io/meshes/read_mesh.hpp"

namespace vivace::cardiac {
namespace {

template <class Test> std::vector<std::int32_t> unknowns_where(const Discretization& tissue, const Test& test) {
    return indices_where(tissue.device(), tissue.unknowns(), test);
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

Bounds widened(const Bounds& box, double by) { return {box.low - Vec3{{by, by, by}}, box.high + Vec3{{by, by, by}}}; }

/// So that rounding cannot push a node out of a box that ends on it, or break a tie.
double slack(const Discretization& tissue) { return 1e-6 * tissue.mean_edge(); }

}  // namespace

void Place::Box::declare(Keys& keys) {
    keys.add("min", min, "Its lowest corner.").unit("mm").required();
    keys.add("max", max, "Its highest.").unit("mm").required();
}

void Place::Ball::declare(Keys& keys) {
    keys.add("center", center, "Its center.").unit("mm").required();
    keys.add("radius", radius, "Its radius.").unit("mm").above(0).required();
}

void Place::declare(Keys& keys) {
    keys.add("box", box, "The unknowns in a box, bounds included. Give one of box, ball, nodes, tag and surface.");
    keys.add("ball", ball, "Those in a ball.");
    keys.add("nodes", nodes,
             "The nodes in an openCARP .vtx file; for finite volumes, the tetrahedra with all four nodes in it.");
    keys.add("tag", tag, "The elements with this tag.");
    keys.add("surface", surface,
             "The nodes of the labeled surface with this tag; for finite volumes, the tetrahedra with three.");
}

void Place::check(Problems& problems) const {
    if (std::ranges::count(
            std::array{box.has_value(), ball.has_value(), nodes.has_value(), tag.has_value(), surface.has_value()},
            true) != 1) {
        problems.add("", "needs exactly one of box, ball, nodes, tag and surface.");
    }
}

std::vector<std::int32_t> select_unknowns(const Discretization& tissue, const Place& place) {
    const Mesh& mesh = tissue.mesh();
    if (place.nodes) return on_nodes(tissue, read_node_set(*place.nodes, mesh.points.size()), 4);
    if (place.ball) return unknowns_near(tissue, place.ball->center, place.ball->radius);
    if (place.box) return tissue.unknowns_in(widened({place.box->min, place.box->max}, slack(tissue)));
    if (place.surface) {
        const auto surface = mesh.surfaces.find(*place.surface);
        return surface == mesh.surfaces.end() ? std::vector<std::int32_t>()
                                              : on_nodes(tissue, surface->second.triangles, 3);
    }
    return unknowns_where(tissue, [&](std::size_t unknown) {
        const std::int32_t id = tissue.ids()[unknown];
        const auto tagged = [&](std::int32_t element) { return mesh.tags[element] == place.tag; };
        return tissue.scheme() == Scheme::fv ? tagged(id) : std::ranges::any_of(tissue.elements_at(id), tagged);
    });
}

std::vector<std::int32_t> nearest_unknowns(const Discretization& tissue, const Vec3& point) {
    return unknowns_near(tissue, point, tissue.distance_to(point));
}

std::vector<std::int32_t> unknowns_near(const Discretization& tissue, const Vec3& point, double radius) {
    std::vector<std::int32_t> near = tissue.unknowns_in(widened({point, point}, radius + 2 * slack(tissue)));
    std::erase_if(
        near, [&](std::int32_t unknown) { return norm(tissue.positions()[unknown] - point) > radius + slack(tissue); });
    return near;
}

}  // namespace vivace::cardiac
