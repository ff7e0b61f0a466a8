#include "vivace/models/cardiac/mesh/heart.hpp"

#include <algorithm>
#include <numbers>

#include "vivace/core/box.hpp"
#include "vivace/device/host_loops.hpp"
#include "vivace/models/cardiac/mesh/generate.hpp"

namespace vivace::cardiac {
namespace {

/// The shape at size 1, in mm.
class HeartShape {
public:
    enum Place { muscle, left_cavity, outside, above_base, right_cavity };  // as the surfaces are numbered
    static constexpr Vec3 low{{-42, -25, -47}}, high{{24, 25, 8}};

    explicit HeartShape(const Heart& keys) : keys_(keys) {
        for (int i = -samples / 10; i <= samples + samples / 10; ++i) {
            const double along = 1.0 * i / samples;
            // Nearly square bends, which a wave cannot cut short: the circuit must outlast the mouth's refractory time.
            const double swing = std::tanh(5 * std::cos(2 * std::numbers::pi * windings * std::clamp(along, 0.0, 1.0)));
            course_.push_back({{winding_width * swing, scar_middle + (2 * along - 1) * scar_height, 0}});
        }
    }

    Place place_of(const Vec3& p) const {
        const auto within = [&](double center, double x, double y, double z) {
            return norm({{(p[0] - center) / x, p[1] / y, p[2] / z}}) < 1;
        };
        if (p[2] > high[2]) return above_base;
        if (within(0, 17, 17, 40)) return left_cavity;
        if (within(0, 24, 24, 47)) return muscle;
        if (within(-12, 26.5, 20.5, 36.5)) return right_cavity;
        return within(-12, 30, 24, 40) ? muscle : outside;
    }

    /// The infarct goes straight through the wall, so it is drawn on the wall's middle, unrolled.
    int tag_at(const Vec3& p) const {
        if (!keys_.scar || p[0] < 0) return heart_tag::healthy;
        const double radius = 20.5 * std::sqrt(std::max(1 - std::pow(p[2] / 43.5, 2), 0.01));
        const Vec3 unrolled{{radius * std::atan2(p[1], p[0]), p[2], 0}};
        const auto within = [&](double margin) {
            return std::pow(unrolled[0] / (scar_width + margin), 4) +
                       std::pow((unrolled[1] - scar_middle) / (scar_height + margin), 4) <
                   1;
        };
        if (!within(0)) return within(keys_.border) ? heart_tag::border : heart_tag::healthy;
        const auto is_near = [&](const Vec3& on) { return norm(on - unrolled) < keys_.channel / 2; };
        const auto nearby = std::ranges::find_if(course_, is_near);
        if (nearby == course_.end()) return heart_tag::scar;
        return (*nearby)[1] < scar_middle - scar_height + mouth_height ? heart_tag::mouth : heart_tag::channel;
    }

private:
    static constexpr double scar_middle = -14, scar_width = 17, scar_height = 15;
    static constexpr double windings = 2, winding_width = 11, mouth_height = 3.75;
    static constexpr int samples = 2000;

    const Heart& keys_;
    std::vector<Vec3> course_;
};

/// A cube of the lattice that lies in the muscle.
struct MuscleCube {
    std::int32_t node;  ///< its lowest
    std::int16_t tag;
    std::array<std::uint8_t, 6> beyond;  ///< the place across each face
};

}  // namespace

Mesh generate_heart(const Heart& shape, double spacing, Device device) {
    const HeartShape heart(shape);
    const double h = spacing / shape.size;
    Box nodes;
    for (int axis = 0; axis < 3; ++axis)
        nodes.end[axis] = static_cast<int>((HeartShape::high[axis] - HeartShape::low[axis]) / h) + 2;
    const std::array stride{1, nodes.end[0], nodes.end[0] * nodes.end[1]};

    const auto position_of = [&](std::size_t node) {
        const Int3 at = nodes.voxel(node);
        Vec3 corner = HeartShape::high;  // so that the base is a plane of the lattice
        for (int axis = 0; axis < 3; ++axis) corner[axis] -= h * (nodes.end[axis] - 1 - at[axis]);
        return corner;
    };
    const auto cubes = collect<MuscleCube>(device, nodes.size(), [&](std::size_t node, std::vector<MuscleCube>& found) {
        const Vec3 center = position_of(node) + Vec3{{h / 2, h / 2, h / 2}};
        if (heart.place_of(center) != HeartShape::muscle) return;
        MuscleCube& cube = found.emplace_back(
            MuscleCube{static_cast<std::int32_t>(node), static_cast<std::int16_t>(heart.tag_at(center)), {}});
        for (int face = 0; face < 6; ++face) {
            Vec3 beyond = center;
            beyond[face / 2] += face % 2 == 0 ? -h : h;
            cube.beyond.at(face) = heart.place_of(beyond);
        }
    });

    // The nodes that are used are numbered in the order in which the elements name them.
    const std::vector<std::int32_t> corners = cube_corners(3, stride);
    std::vector<std::int32_t> number(nodes.size(), -1), used;
    for (const MuscleCube& cube : cubes) {
        for (const std::int32_t corner : corners) {
            if (number[cube.node + corner] >= 0) continue;
            number[cube.node + corner] = static_cast<std::int32_t>(used.size());
            used.push_back(cube.node + corner);
        }
    }

    constexpr std::size_t elements_each = 6;
    Mesh mesh;
    mesh.corners = 4;
    mesh.points = tabulate(device, used.size(), [&](std::size_t i) { return shape.size * position_of(used[i]); });
    mesh.tags = tabulate(device, elements_each * cubes.size(),
                         [&](std::size_t e) -> std::int32_t { return cubes[e / elements_each].tag; });
    mesh.connectivity = tabulate(device, 4 * mesh.elements(), [&](std::size_t k) {
        return number[cubes[k / (4 * elements_each)].node + corners[k % (4 * elements_each)]];
    });
    mesh.surfaces = {{1, {"endo", {}}}, {2, {"epi", {}}}, {3, {"base", {}}}, {4, {"right_endo", {}}}};
    for (const MuscleCube& cube : cubes) {
        for (int face = 0; face < 6; ++face) {
            if (cube.beyond[face] == HeartShape::muscle) continue;
            const int axis = face / 2;
            const std::int32_t first = cube.node + face % 2 * stride[axis];
            const int u = stride[(axis + 1) % 3];
            const int v = stride[(axis + 2) % 3];
            for (const std::int32_t node : {first, first + u, first + u + v, first, first + v, first + u + v})
                mesh.surfaces[cube.beyond[face]].triangles.push_back(number[node]);
        }
    }
    return mesh;
}

}  // namespace vivace::cardiac
