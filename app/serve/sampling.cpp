#include "sampling.hpp"

#include <algorithm>
#include <limits>

#include "vivace/engine/output/surface_mesh.hpp"

namespace vivace::app::serve {
namespace {

constexpr std::size_t most_pixels = 256;  // along a slice's side
constexpr std::size_t most_lattice_points = 32;

Sampling sample_surface(const Mesh& mesh) {
    const SurfaceMesh surface_mesh = surface_mesh_of(mesh, Walls::outside);
    Sampling sampling{surface_mesh.scene(mesh, ""), {}};
    for (std::size_t i = 0; i < surface_mesh.nodes.size(); ++i)
        sampling.places.push_back({surface_mesh.elements[i], {surface_mesh.nodes[i]}});
    return sampling;
}

/// The barycentric coordinates of a point, if it is in the tetrahedron.
std::optional<std::array<float, 4>> weights_in(const std::array<Vec3, 4>& corners, const Vec3& point) {
    const Vec3 a = corners[1] - corners[0], b = corners[2] - corners[0], c = corners[3] - corners[0];
    const Vec3 p = (1 / dot(a, cross(b, c))) * (point - corners[0]);
    std::array<float, 4> weights{0, float(dot(p, cross(b, c))), float(dot(p, cross(c, a))), float(dot(p, cross(a, b)))};
    weights[0] = 1 - weights[1] - weights[2] - weights[3];
    if (!std::ranges::all_of(weights, [](float weight) { return weight > -1e-4F; })) return std::nullopt;
    return weights;
}

/// Each tetrahedron that the plane crosses claims the pixels whose centers it holds.
Sampling sample_slice(const Mesh& mesh, const Cut& cut) {
    const Bounds bounds = bounds_of(mesh.points);
    const Vec3 size = bounds.high - bounds.low;
    const int u = cut.in_plane()[0], v = cut.in_plane()[1];
    const double pixel = std::max(size[u], size[v]) / most_pixels;
    Heatmap map;
    for (std::size_t i = 0; i < most_pixels; ++i) {
        const double offset = (static_cast<double>(i) + 0.5) * pixel;
        if (offset < size[u]) map.xs.push_back(bounds.low[u] + offset);
        if (offset < size[v]) map.ys.push_back(bounds.low[v] + offset);
    }
    std::vector<Sampling::Place> places(map.xs.size() * map.ys.size());
    std::vector<std::uint8_t> sides(mesh.points.size());  // a bit for each side of the plane; on it, both
    for (std::size_t node = 0; node < sides.size(); ++node)
        sides[node] = (mesh.points[node][cut.axis] <= cut.at ? 1 : 0) | (mesh.points[node][cut.axis] >= cut.at ? 2 : 0);

    for (std::int64_t e = 0; e < std::ssize(mesh.tags); ++e) {
        const auto n = mesh.element(e);
        if ((sides[n[0]] | sides[n[1]] | sides[n[2]] | sides[n[3]]) != 3) continue;
        const std::array corners{mesh.points[n[0]], mesh.points[n[1]], mesh.points[n[2]], mesh.points[n[3]]};
        const Bounds box = bounds_of(corners);
        const auto from = [](const std::vector<double>& centers, double low) {
            return static_cast<std::size_t>(std::ranges::lower_bound(centers, low) - centers.begin());
        };
        for (std::size_t j = from(map.ys, box.low[v]); j < map.ys.size() && map.ys[j] <= box.high[v]; ++j) {
            for (std::size_t i = from(map.xs, box.low[u]); i < map.xs.size() && map.xs[i] <= box.high[u]; ++i) {
                Vec3 point{};
                point[cut.axis] = cut.at, point[u] = map.xs[i], point[v] = map.ys[j];
                if (const auto weights = weights_in(corners, point))
                    places[j * map.xs.size() + i] = {e, {n[0], n[1], n[2], n[3]}, *weights};
            }
        }
    }
    return {std::move(map), std::move(places)};
}

}  // namespace

std::vector<float> Sampling::of(const std::vector<float>& field, FieldInfo::On on) const {
    std::vector<float> values(places.size(), std::numeric_limits<float>::quiet_NaN());
    for (std::size_t i = 0; i < places.size(); ++i) {
        const auto& [cell, nodes, weights] = places[i];
        if (cell < 0) continue;
        values[i] = on == FieldInfo::On::cells ? field.at(cell) : 0;
        for (int k = 0; on == FieldInfo::On::points && k < 4; ++k)
            values[i] += weights[k] == 0 ? 0 : weights[k] * field.at(nodes[k]);
    }
    return values;
}

Sampling sample(const Mesh& mesh, const std::optional<Cut>& cut) {
    return cut && mesh.corners == 4 ? sample_slice(mesh, *cut) : sample_surface(mesh);
}

Sampling sample(const ImageGrid& image, const std::optional<Cut>& cut) {
    std::array<std::vector<std::size_t>, 3> kept;
    std::array<std::vector<double>, 3> centers;
    for (int axis = 0; axis < 3; ++axis) {
        const std::size_t cells = std::max<std::size_t>(image.cells[axis], 1);
        if (cut && cut->axis == axis) {
            const double index = (cut->at - image.origin[axis]) / image.spacing;
            kept[axis] = {static_cast<std::size_t>(std::clamp(index, 0.0, static_cast<double>(cells - 1)))};
            continue;
        }
        const std::size_t stride = (cells - 1) / (cut ? most_pixels : most_lattice_points) + 1;
        for (std::size_t i = 0; i < cells; i += stride) {
            kept[axis].push_back(i);
            centers[axis].push_back(image.origin[axis] + (static_cast<double>(i) + 0.5) * image.spacing);
        }
    }
    Sampling sampling;
    Scene lattice;
    for (std::size_t k = 0; k < kept[2].size(); ++k) {
        for (std::size_t j = 0; j < kept[1].size(); ++j) {
            for (std::size_t i = 0; i < kept[0].size(); ++i) {
                const auto index = [&](std::size_t extra) {  // there is one more point than cells along an axis
                    return kept[0][i] + (image.cells[0] + extra) * (kept[1][j] + (image.cells[1] + extra) * kept[2][k]);
                };
                sampling.places.push_back({static_cast<std::int64_t>(index(0)), {static_cast<std::int32_t>(index(1))}});
                if (!cut) lattice.points.push_back({{centers[0][i], centers[1][j], centers[2][k]}});
            }
        }
    }
    sampling.picture = std::move(lattice);
    if (cut) sampling.picture = Heatmap{{}, {}, centers[cut->in_plane()[0]], centers[cut->in_plane()[1]], {}};
    return sampling;
}

}  // namespace vivace::app::serve
