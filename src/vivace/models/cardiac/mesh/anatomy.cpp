#include "vivace/models/cardiac/mesh/anatomy.hpp"

#include <algorithm>
#include <set>

#include "vivace/core/text.hpp"
#include "vivace/device/host_loops.hpp"
#include "vivace/io/meshes/read_mesh.hpp"

namespace vivace::cardiac {
namespace {

using Nodes = std::vector<std::int32_t>;

std::string labels_of(const Mesh& mesh) {
    std::vector<std::string> labels;
    for (const auto& [tag, surface] : mesh.surfaces)
        labels.push_back(surface.name.empty() ? std::to_string(tag)
                                              : fmt::format("{} ({})", tag, excerpt(surface.name)));
    return labels.empty() ? "The mesh has no labeled surface, so give a file of nodes: { nodes = \"FILE.vtx\" }."
                          : fmt::format("The mesh's surfaces are {}.", listed(labels, "and"));
}

/// In ascending order.
Nodes wall_nodes(const Mesh& mesh, const std::optional<AnatomyKeys::Wall>& given, const std::set<std::string>& names) {
    Nodes nodes = given && given->nodes ? read_node_set(*given->nodes, mesh.points.size()) : Nodes();
    for (const auto& [tag, surface] : mesh.surfaces) {
        if (given ? given->surface == tag : names.contains(lowercase(surface.name)))
            nodes.insert(nodes.end(), surface.triangles.begin(), surface.triangles.end());
    }
    std::vector<bool> is_listed(mesh.points.size());
    for (const std::int32_t node : nodes) is_listed[node] = true;
    return indices_where(Device::cpu(), nodes.empty() ? 0 : is_listed.size(),
                         [&](std::size_t node) -> bool { return is_listed[node]; });
}

Vec3 center_of(const Mesh& mesh, const Nodes& nodes) {
    Vec3 sum{};
    for (const std::int32_t node : nodes) sum += mesh.points[node];
    return (1.0 / static_cast<double>(nodes.size())) * sum;
}

void find_axes(const Mesh& mesh, const AnatomyKeys& keys, Anatomy& anatomy, Problems& problems) {
    Nodes rim;
    std::ranges::set_intersection(anatomy.endo, anatomy.base, std::back_inserter(rim));
    const Vec3 top = center_of(mesh, rim.empty() ? anatomy.base : rim);
    const auto distance_from = [&](const Vec3& point) {
        return [&mesh, point](std::int32_t node) { return norm(mesh.points[node] - point); };
    };
    const auto height = distance_from(top);
    const double farthest = height(std::ranges::max(anatomy.epi, {}, height));
    Nodes tip;  // on a flat or rough one, the farthest node may be well off its middle
    std::ranges::copy_if(anatomy.epi, std::back_inserter(tip),
                         [&](std::int32_t node) { return height(node) > 0.99 * farthest; });
    anatomy.apex = std::ranges::min(anatomy.epi, {}, distance_from(keys.apex.value_or(center_of(mesh, tip))));
    anatomy.up = normalized(top - mesh.points[anatomy.apex]);
    for (const std::int32_t node : anatomy.endo)
        anatomy.length = std::max(anatomy.length, dot(top - mesh.points[node], anatomy.up));
    anatomy.origin = top - anatomy.length * anatomy.up;

    const Vec3 any_side{{std::abs(anatomy.up[0]) < 0.9 ? -1.0 : 0, std::abs(anatomy.up[0]) < 0.9 ? 0 : -1.0, 0}};
    const Vec3 septum =
        keys.septum.value_or(anatomy.right_endo.empty() ? any_side : center_of(mesh, anatomy.right_endo) - top);
    anatomy.anterior = normalized(cross(anatomy.up, septum));
    anatomy.lateral = cross(anatomy.up, anatomy.anterior);
    if (!(anatomy.length > 0) || !std::isfinite(norm(anatomy.lateral)))
        problems.add("anatomy", "gives the ventricle no axes. Check its surfaces, its apex and its septum.");
}

}  // namespace

void AnatomyKeys::Wall::declare(Keys& keys) {
    keys.add("surface", surface, "The tag of a labeled surface.");
    keys.add("nodes", nodes, "Or an openCARP .vtx file of its nodes.");
}

void AnatomyKeys::Wall::check(Problems& problems) const {
    if (surface.has_value() == nodes.has_value()) problems.add("", "needs exactly one of surface and nodes.");
}

void AnatomyKeys::declare(Keys& keys) {
    keys.add("endo", endo, "The left ventricle's inner wall. By default the surface named endo, lv or endo_lv.")
        .shorthand("surface");
    keys.add("right_endo", right_endo, "The right one's, if there is one; named rv or endo_rv.").shorthand("surface");
    keys.add("epi", epi, "The outer wall; named epi.").shorthand("surface");
    keys.add("base", base, "The cut at the top; named base.").shorthand("surface");
    keys.add("apex", apex, "By default the point of the outer wall that is farthest from the base.").unit("mm");
    keys.add("septum", septum, "Its direction from the left cavity. By default toward the right one, or else -x.");
}

std::optional<Anatomy> find_anatomy(const Mesh& mesh, const AnatomyKeys& keys, const std::string& needs,
                                    Problems& problems) {
    const auto wall = [&](const std::string& key, const std::optional<AnatomyKeys::Wall>& given,
                          const std::set<std::string>& names) {
        Nodes nodes = wall_nodes(mesh, given, names);
        if (nodes.empty() && given) {
            problems.add("anatomy." + key, "selects no node. {}", labels_of(mesh));
        } else if (nodes.empty() && !needs.empty() && key != "right_endo") {
            problems.add("anatomy." + key, "is missing; {} needs that surface. {}", needs, labels_of(mesh));
        }
        return nodes;
    };
    if (mesh.corners != 4 && !needs.empty())
        problems.add("mesh", "has {}, but {} needs a volume of tetrahedra.", mesh.element_kind(), needs);
    problems.raise();
    Anatomy anatomy{wall("endo", keys.endo, {"endo", "lv", "endo_lv", "lv_endo", "endocardium"}),
                    wall("right_endo", keys.right_endo, {"rv", "endo_rv", "rv_endo", "right_endo"}),
                    wall("epi", keys.epi, {"epi", "epicardium"}), wall("base", keys.base, {"base"})};
    problems.raise();
    if (anatomy.endo.empty() || anatomy.epi.empty() || anatomy.base.empty()) return std::nullopt;
    if (anatomy.endo == anatomy.epi || anatomy.right_endo == anatomy.endo || anatomy.right_endo == anatomy.epi)
        problems.add("anatomy", "names one surface for two walls.");
    find_axes(mesh, keys, anatomy, problems);
    problems.raise();
    return anatomy;
}

}  // namespace vivace::cardiac
