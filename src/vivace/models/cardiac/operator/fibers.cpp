#include "vivace/models/cardiac/operator/fibers.hpp"

#include <numbers>

namespace vivace::cardiac {
namespace {

/// Right-handed unit vectors: the fiber, one more in the wall, and one across it.
using Triad = std::array<Vec3, 3>;

Triad turned(Triad triad, Vec3 axis, double angle) {
    const double cosine = std::cos(angle);
    const double sine = std::sin(angle);
    for (Vec3& v : triad) v = cosine * v + sine * cross(axis, v) + ((1 - cosine) * dot(axis, v)) * axis;
    return triad;
}

Vec3 direction_of(const Vec3& v) { return norm(v) > 1e-100 ? normalized(v) : Vec3{{0, 0, 1}}; }

/// The direction of v's part at right angles to a unit vector; or any such, if it has none.
Vec3 perpendicular(const Vec3& v, const Vec3& unit) {
    const Vec3 part = v - dot(v, unit) * unit;
    if (norm(part) > 1e-9 * norm(v) && norm(part) > 1e-100) return normalized(part);
    return normalized(cross(unit, std::abs(unit[0]) < 0.9 ? Vec3{{1, 0, 0}} : Vec3{{0, 1, 0}}));
}

/// The circumference, turned by the helix angle about `across`, and then by the sheet angle about itself.
Triad oriented(const Vec3& along, const Vec3& across, double helix, double sheet) {
    constexpr double degree = std::numbers::pi / 180;
    const Triad triad = turned({cross(along, across), along, across}, across, helix * degree);
    return turned(triad, triad[0], -sheet * degree);
}

/// A share of the shortest turn from one to the other. Fibers have no sign, so any of a's half turns may start it.
Triad blended(Triad a, const Triad& b, double share) {
    const Vec3 agreement{{dot(a[0], b[0]), dot(a[1], b[1]), dot(a[2], b[2])}};
    constexpr std::array<Vec3, 4> half_turns{{{{1, 1, 1}}, {{1, -1, -1}}, {{-1, 1, -1}}, {{-1, -1, 1}}}};
    const Vec3 signs = std::ranges::max(half_turns, {}, [&](const Vec3& each) { return dot(each, agreement); });
    Vec3 axis{};  // times the angle's sine
    for (int k = 0; k < 3; ++k) axis += 0.5 * cross(a[k] = signs[k] * a[k], b[k]);
    return turned(a, direction_of(axis), share * std::atan2(norm(axis), (dot(signs, agreement) - 1) / 2));
}

}  // namespace

void FiberRule::declare(Keys& keys) {
    keys.add("helix", helix,
             "The fibers' angle from the circumference, on the inner and the outer wall. By default [60, -60] in one "
             "ventricle and [40, -50] in two.")
        .unit("deg");
    keys.add("sheet", sheet, "The sheets' angle from straight across the wall; by default [0, 0] and [-65, 25].")
        .unit("deg");
}

void FiberRule::settle(const Anatomy& anatomy) {
    using Angles = std::array<double, 2>;
    const bool two = !anatomy.right_endo.empty();
    helix = helix.value_or(two ? Angles{40, -50} : Angles{60, -60});
    sheet = sheet.value_or(two ? Angles{-65, 25} : Angles{0, 0});
}

WallCoordinates wall_coordinates(const Laplace& laplace, const Anatomy& anatomy) {
    auto fields = laplace.solve({&anatomy.epi, &anatomy.endo, &anatomy.right_endo}, anatomy.right_endo.empty() ? 1 : 2);
    fields.resize(2);
    return {.depth = std::move(fields[0]), .from_left = std::move(fields[1])};
}

Mesh with_fibers(const Laplace& laplace, const Anatomy& anatomy, const WallCoordinates& wall, const FiberRule& rule,
                 Device device) {
    const bool two = !anatomy.right_endo.empty();
    const std::array<double, 2> helix = rule.helix.value();
    const std::array<double, 2> sheet = rule.sheet.value();
    const Laplace::Nodes apex{anatomy.apex};
    enum Coordinate { height, depth, left, right };
    std::vector<std::vector<double>> fields = laplace.solve({&anatomy.base, &apex}, 1);
    fields.push_back(wall.depth);
    if (two) {
        fields.push_back(wall.from_left);
        // The three walls' solutions sum to 1, which spares a solve.
        fields.push_back(tabulate(device, wall.depth.size(), [&](std::size_t node) {
            return std::max(1 - wall.depth[node] - wall.from_left[node], 0.0);
        }));
    }
    const std::vector<Laplace::Sample> samples = laplace.samples(fields);

    const auto triad_of = [&](std::size_t e) {
        std::array<Laplace::Sample, 4> means{};
        for (const std::int32_t node : laplace.mesh().element(e)) {
            for (std::size_t f = 0; f < fields.size(); ++f) {
                means[f].value += 0.25 * samples[node * fields.size() + f].value;
                means[f].gradient += 0.25 * samples[node * fields.size() + f].gradient;
            }
        }
        const auto value = [&](Coordinate which) { return std::clamp(means[which].value, 0.0, 1.0); };
        const auto gradient = [&](Coordinate which) { return means[which].gradient; };
        const double out = value(depth);
        const double outer_helix = std::lerp(helix[0], helix[1], out);
        const double outer_sheet = std::lerp(sheet[0], sheet[1], out);
        if (!two) {
            const Vec3 across = direction_of(gradient(depth));
            return oriented(perpendicular(gradient(height), across), across, outer_helix, outer_sheet);
        }
        const Vec3 along = direction_of(gradient(height));
        const double rightward = value(right) / std::max(value(left) + value(right), 1e-100);
        const auto inner = [&](const Vec3& across) {
            const double share = 1 - 2 * rightward;
            return oriented(along, perpendicular(across, along), share * helix[0], share * sheet[0]);
        };
        return blended(blended(inner(-1.0 * gradient(left)), inner(gradient(right)), rightward),
                       oriented(along, perpendicular(gradient(depth), along), outer_helix, outer_sheet), out);
    };
    Mesh mesh = laplace.mesh();
    mesh.fibers.resize(mesh.elements());
    mesh.sheets.resize(mesh.elements());
    const auto lay = [&](std::size_t e) __attribute__((flatten)) {
        const Triad triad = triad_of(e);
        std::ranges::copy(triad[0], mesh.fibers[e].begin());
        std::ranges::copy(triad[2], mesh.sheets[e].begin());
    };
    parallel_for(device, mesh.elements(), lay, 4096);
    return mesh;
}

}  // namespace vivace::cardiac
