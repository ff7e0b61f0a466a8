#include "vivace/models/cardiac/operator/finite_volumes.hpp"

#include <algorithm>

namespace vivace::cardiac {
namespace {

Tensor inverse(const Tensor& m) {
    const Vec3 first = cross(m[1], m[2]);
    const double scale = 1 / dot(m[0], first);
    return {{{scale * first, scale * cross(m[2], m[0]), scale * cross(m[0], m[1])}}};
}

double trace_of_product(const Tensor& a, const Tensor& b) {
    return dot(a[0], b[0]) + dot(a[1], b[1]) + dot(a[2], b[2]);
}

/// A tetrahedron as the finite volumes see it.
struct Volume {
    std::int32_t unknown;
    Vec3 center;
    Tensor diffusivity;
    // For the face opposite each corner:
    std::array<Vec3, 4> face_center, outward_area;
    std::array<Vec3, 4> sample_point;            ///< the center across it, or at the surface its own, mirrored
    std::array<std::int32_t, 4> sample_unknown;  ///< whose value lies there

    Volume(const Discretization& tissue, const Diffusivities& diffusivities, std::int32_t own)
        : unknown(own), center(tissue.positions()[own]) {
        const std::int32_t element = tissue.ids()[own];
        diffusivity = tissue.diffusivity(element, diffusivities);
        const auto corner = [&](int k) { return tissue.mesh().points[tissue.mesh().element(element)[k % 4]]; };
        for (int k = 0; k < 4; ++k) {
            face_center[k] = (1 / 3.0) * (corner(k + 1) + corner(k + 2) + corner(k + 3));
            const Vec3 area = cross(corner(k + 2) - corner(k + 1), corner(k + 3) - corner(k + 1));
            outward_area[k] = std::copysign(0.5, dot(area, face_center[k] - center)) * area;
            const std::int32_t neighbor = tissue.across(element)[k];
            const bool is_surface = neighbor < 0 || tissue.insulates(neighbor, diffusivities);
            sample_unknown[k] = is_surface ? own : tissue.unknown_of()[neighbor];
            sample_point[k] = is_surface ? center + 2 * reach(k) : tissue.positions()[sample_unknown[k]];
        }
    }

    /// The resistance from the center to a face.
    double resistance(int face) const {
        return dot(face_center[face] - center, outward_area[face]) /
               dot(outward_area[face], diffusivity * outward_area[face]);
    }
    /// From the center to the face's plane, in the direction along which a gradient drives current through it.
    Vec3 reach(int face) const { return resistance(face) * (diffusivity * outward_area[face]); }
    int face_toward(std::int32_t other) const {
        return static_cast<int>(std::ranges::find(sample_unknown, other) - sample_unknown.begin());
    }
};

/// The flux F into `a` from `b`, times `sign`. A gradient for each tetrahedron, averaged over the two, would be
/// unstable wherever fibers turn.
void add_flux(const Volume& a, const Volume& b, double correction, double sign, SparseMatrix::Builder& row) {
    const int face_a = a.face_toward(b.unknown);
    const int face_b = b.face_toward(a.unknown);
    const double conductance = 1 / (a.resistance(face_a) + b.resistance(face_b));
    row.add(b.unknown, sign * conductance);
    row.add(a.unknown, -sign * conductance);

    Vec3 mean{};
    for (int k = 0; k < 4; ++k) mean += 0.125 * (a.sample_point[k] + b.sample_point[k]);
    Tensor spread{};
    for (int k = 0; k < 4; ++k) {
        spread.add_outer(1, a.sample_point[k] - mean);
        spread.add_outer(1, b.sample_point[k] - mean);
    }
    const Tensor fit = inverse(spread);
    const double condition = trace_of_product(inverse(a.diffusivity), spread) * trace_of_product(fit, a.diffusivity);
    if (!(condition > 0 && condition < 1e8)) return;  // the samples lie in a plane
    const Vec3 missed = conductance * (a.reach(face_a) - b.reach(face_b) - (b.center - a.center));
    const Vec3 weights = (sign * correction) * (fit * missed);
    for (int k = 0; k < 4; ++k) {
        row.add(a.sample_unknown[k], dot(a.sample_point[k] - mean, weights));
        row.add(b.sample_unknown[k], dot(b.sample_point[k] - mean, weights));
    }
}

}  // namespace

__attribute__((flatten)) void add_volume_row(const Discretization& tissue, const Diffusivities& diffusivities,
                                             std::int32_t unknown, std::span<const std::uint8_t> halvings,
                                             SparseMatrix::Builder& row) {
    if (tissue.insulates(tissue.ids()[unknown], diffusivities)) return;
    const Volume own(tissue, diffusivities, unknown);
    for (const std::int32_t neighbor : own.sample_unknown) {
        if (neighbor == unknown) continue;
        const Volume other(tissue, diffusivities, neighbor);
        const double correction =
            halvings.empty() ? 1 : std::ldexp(1.0, -std::max(halvings[unknown], halvings[neighbor]));
        // Both rows work out a face's flux from the same side, so that what one loses the other gains to the bit.
        unknown < neighbor ? add_flux(own, other, correction, 1, row) : add_flux(other, own, correction, -1, row);
    }
}

}  // namespace vivace::cardiac
