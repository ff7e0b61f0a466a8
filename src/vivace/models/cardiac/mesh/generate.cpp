#include "vivace/models/cardiac/mesh/generate.hpp"

#include <algorithm>
#include <numbers>

#include "vivace/core/box.hpp"
#include "vivace/device/host_loops.hpp"

namespace vivace::cardiac {
namespace {

using std::numbers::pi;
using Triangle = std::array<std::int32_t, 3>;

double divisions(double length, double spacing) { return std::max(1.0, std::round(length / spacing)); }

/// The ellipsoid at a share `depth` of the way through the wall. Angles are measured from the apex.
struct Shell {
    double radius, height, widest_angle;

    Shell(const Ventricle& shape, double depth)
        : radius(shape.radius + depth * shape.wall),
          height(shape.depth + depth * shape.wall),
          widest_angle(std::acos(-shape.base / height)) {}

    /// `up` runs from 0 at the apex to 1 at the base.
    Vec3 point(double up, double around) const {
        const double angle = up * widest_angle;
        return {{radius * std::sin(angle) * std::cos(around), radius * std::sin(angle) * std::sin(around),
                 -height * std::cos(angle)}};
    }
    Vec3 normal(const Vec3& at) const {
        return normalized({{at[0] / (radius * radius), at[1] / (radius * radius), at[2] / (height * height)}});
    }
};

/// The middle of the wall, as rings of nodes about one spacing apart, stitched into triangles.
struct Cap {
    std::vector<std::pair<double, double>> nodes;  ///< up and around
    std::vector<Triangle> triangles;
    std::int32_t rim = 0;  ///< the first node of the last ring

    Cap(const Shell& shell, double spacing) : nodes{{0, 0}} {
        constexpr int samples = 100000;
        std::vector<double> arc{0};
        for (int i = 0; i < samples; ++i)
            arc.push_back(arc.back() + norm(shell.point((i + 1.0) / samples, 0) - shell.point(1.0 * i / samples, 0)));
        const auto rings = static_cast<int>(std::max(2.0, divisions(arc.back(), spacing)));
        for (int ring = 1; ring <= rings; ++ring) {
            const double up =
                ring == rings
                    ? 1
                    : static_cast<double>(std::ranges::lower_bound(arc, arc.back() * ring / rings) - arc.begin()) /
                          samples;
            add_ring(up, static_cast<int>(std::max(6.0, divisions(2 * pi * shell.point(up, 0)[0], spacing))));
        }
    }

    void add_ring(double up, int count) {
        const auto first = static_cast<std::int32_t>(nodes.size());
        const int below = first - rim;
        for (int i = 0; i < count; ++i) nodes.emplace_back(up, 2 * pi * i / count);
        // Walk around both rings, always stepping on the one whose next edge comes first.
        for (int low = below == 1 ? 1 : 0, high = 0; low < below || high < count;) {
            const bool step_high = low == below || (high < count && (high + 0.5) * below <= (low + 0.5) * count);
            Triangle triangle{rim + low % below, first + high % count, 0};
            triangle[2] = step_high ? first + ++high % count : rim + ++low % below;
            std::ranges::sort(triangle);
            triangles.push_back(triangle);
        }
        rim = first;
    }
};

void add_directions(Mesh& mesh, const Ventricle& shape, double depth) {
    const Vec3 across = Shell(shape, depth).normal(mesh.centroid(mesh.elements() - 1));
    const Vec3 around = normalized(cross({{1e-12, 0, 1}}, across));  // never quite along the axis, even at the apex
    const double angle = (shape.helix[0] + depth * (shape.helix[1] - shape.helix[0])) * pi / 180;
    const Vec3 fiber = std::cos(angle) * around + std::sin(angle) * cross(across, around);
    std::ranges::copy(fiber, mesh.fibers.emplace_back().begin());
    std::ranges::copy(across, mesh.sheets.emplace_back().begin());
}

}  // namespace

std::vector<std::int32_t> cube_corners(int dimension, const std::array<int, 3>& stride) {
    std::vector<std::int32_t> corners;
    std::array walk{0, 1, 2};
    do {
        corners.push_back(0);
        for (int leg = 0; leg < dimension; ++leg) corners.push_back(corners.back() + stride[walk[leg]]);
    } while (std::next_permutation(walk.begin(), walk.begin() + dimension));
    return corners;
}

Mesh generate_box(const std::vector<double>& lengths, double spacing, Device device) {
    const std::size_t dimension = lengths.size();
    std::array<int, 3> cells{};
    Vec3 size{};
    for (std::size_t axis = 0; axis < dimension; ++axis) {
        cells[axis] = static_cast<int>(divisions(lengths[axis], spacing));
        size[axis] = lengths[axis] / cells[axis];
    }
    const std::array stride{1, cells[0] + 1, (cells[0] + 1) * (cells[1] + 1)};
    Mesh mesh;
    mesh.corners = static_cast<int>(dimension) + 1;
    const Box nodes{{}, {cells[0] + 1, cells[1] + 1, cells[2] + 1}};
    mesh.points = tabulate(device, nodes.size(), [&](std::size_t node) {
        const Int3 at = nodes.voxel(node);
        return Vec3{{at[0] * size[0], at[1] * size[1], at[2] * size[2]}};
    });
    const Box cubes{{}, {cells[0], std::max(cells[1], 1), std::max(cells[2], 1)}};
    const std::vector<std::int32_t> corners = cube_corners(mesh.corners - 1, stride);
    mesh.connectivity.resize(cubes.size() * corners.size());
    const auto cut = [&](std::size_t cube) {
        const auto lowest = static_cast<std::int32_t>(nodes.number(cubes.voxel(cube)));
        for (std::size_t k = 0; k < corners.size(); ++k)
            mesh.connectivity[cube * corners.size() + k] = lowest + corners[k];
    };
    parallel_for(device, cubes.size(), cut, light_grain);
    mesh.tags.assign(mesh.connectivity.size() / mesh.corners, 1);
    return mesh;
}

void turn_fibers(Mesh& slab, double height, double turn, Device device) {
    slab.fibers = tabulate(device, slab.elements(), [&](std::size_t element) {
        const double angle = (slab.centroid(element)[2] / height - 0.5) * turn * pi / 180;
        return Mesh::Direction{static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle)), 0};
    });
    slab.sheets.assign(slab.elements(), {0, 0, 1});
}

Mesh generate_ventricle(const Ventricle& shape, double spacing) {
    const Cap cap(Shell(shape, 0.5), spacing);
    const auto layers = static_cast<int>(std::max(3.0, divisions(shape.wall, spacing)));
    const auto stride = static_cast<std::int32_t>(cap.nodes.size());
    Mesh mesh;
    mesh.corners = 4;
    for (int layer = 0; layer <= layers; ++layer) {
        const Shell shell(shape, 1.0 * layer / layers);
        for (const auto& [up, around] : cap.nodes) mesh.points.push_back(shell.point(up, around));
    }
    mesh.surfaces = {{1, {"endo", {}}}, {2, {"epi", {}}}, {3, {"base", {}}}};
    for (const Triangle& triangle : cap.triangles) {
        // A column of prisms through the wall. Cutting each in the order of its nodes makes neighbors agree.
        std::vector<std::int32_t> column;
        for (int layer = 0; layer <= layers; ++layer) {
            for (const std::int32_t node : triangle) column.push_back(node + layer * stride);
        }
        for (int first = 0; first < 3 * layers; ++first) {
            mesh.connectivity.insert(mesh.connectivity.end(), &column[first], &column[first] + 4);
            const int layer = first / 3;
            mesh.tags.push_back(1 + 3 * (2 * layer + 1) / (2 * layers));
            add_directions(mesh, shape, (layer + (first % 3 + 1) / 4.0) / layers);
            std::vector<std::int32_t> on_base;
            std::copy_if(&column[first], &column[first] + 4, std::back_inserter(on_base),
                         [&](std::int32_t node) { return node % stride >= cap.rim; });
            if (on_base.size() == 3) std::ranges::copy(on_base, std::back_inserter(mesh.surfaces[3].triangles));
        }
        std::copy_n(column.begin(), 3, std::back_inserter(mesh.surfaces[1].triangles));
        std::copy_n(column.rbegin(), 3, std::back_inserter(mesh.surfaces[2].triangles));
    }
    return mesh;
}

double generated_elements(const MeshKeys& keys) {
    const double spacing = keys.spacing.value();
    if (keys.heart) return 6 * 52'000 * std::pow(keys.heart->size / spacing, 3);
    if (keys.ventricle) {
        const Shell middle(*keys.ventricle, 0.5);
        const double area =
            2 * pi * middle.radius * (middle.height + keys.ventricle->base);  // of the cylinder around it
        return 6 * area / (spacing * spacing) * std::max(3.0, divisions(keys.ventricle->wall, spacing));
    }
    double elements = 1;
    double dimension = 0;
    for (const double length : keys.box.value()) elements *= ++dimension * divisions(length, spacing);
    return elements;
}

}  // namespace vivace::cardiac
