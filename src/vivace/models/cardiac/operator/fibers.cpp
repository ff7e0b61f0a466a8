#include "vivace/models/cardiac/operator/fibers.hpp"

#include <numbers>

namespace vivace::cardiac {
namespace {

/// Right-handed unit vectors: the fiber, one more in the wall, and one across it.
using Triad = std::array<Vec3, 3>;

Triad turned(Triad triad, Vec3 axis, double angle) {
    for (Vec3& v : triad)
        v = std::cos(angle) * v + std::sin(angle) * cross(axis, v) + ((1 - std::cos(angle)) * dot(axis, v)) * axis;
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

/// A solution of Laplace's equation, as the elements see it.
class Coordinate {
public:
    Coordinate(const Laplace& laplace, std::vector<double> values)
        : mesh_(laplace.mesh()), values_(std::move(values)), gradients_(laplace.gradient(values_)) {}

    double value(std::size_t e) const { return std::clamp(mean(values_, e), 0.0, 1.0); }
    Vec3 gradient(std::size_t e) const { return mean(gradients_, e); }

private:
    template <class T> T mean(const std::vector<T>& at_nodes, std::size_t e) const {
        T sum{};
        for (const std::int32_t node : mesh_.element(e)) sum += 0.25 * at_nodes[node];
        return sum;
    }

    const Mesh& mesh_;
    std::vector<double> values_;
    std::vector<Vec3> gradients_;
};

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

std::vector<double> wall_depths(const Laplace& laplace, const Anatomy& anatomy) {
    return laplace.solve(anatomy.epi, {&anatomy.endo, &anatomy.right_endo});
}

Mesh with_fibers(const Laplace& laplace, const Anatomy& anatomy, const std::vector<double>& depths,
                 const FiberRule& rule, Device device) {
    const bool two = !anatomy.right_endo.empty();
    const std::array<double, 2> helix = rule.helix.value();
    const std::array<double, 2> sheet = rule.sheet.value();
    const Laplace::Nodes apex{anatomy.apex};
    const Coordinate depth(laplace, depths);
    const Coordinate height(laplace, laplace.solve(anatomy.base, {&apex}));
    std::optional<Coordinate> left, right;
    if (two) {
        const std::vector<double> from_left = laplace.solve(anatomy.endo, {&anatomy.right_endo, &anatomy.epi});
        // The three walls' solutions sum to 1, which spares a solve.
        std::vector<double> from_right(depths.size());
        std::ranges::transform(depths, from_left, from_right.begin(),
                               [](double outer, double inner) { return std::max(1 - outer - inner, 0.0); });
        left.emplace(laplace, from_left);
        right.emplace(laplace, std::move(from_right));
    }

    const auto triad_of = [&](std::size_t e) {
        const double out = depth.value(e);
        const double outer_helix = std::lerp(helix[0], helix[1], out);
        const double outer_sheet = std::lerp(sheet[0], sheet[1], out);
        if (!two) {
            const Vec3 across = direction_of(depth.gradient(e));
            return oriented(perpendicular(height.gradient(e), across), across, outer_helix, outer_sheet);
        }
        const Vec3 along = direction_of(height.gradient(e));
        const double rightward = right->value(e) / std::max(left->value(e) + right->value(e), 1e-100);
        const auto inner = [&](const Vec3& across) {
            const double share = 1 - 2 * rightward;
            return oriented(along, perpendicular(across, along), share * helix[0], share * sheet[0]);
        };
        return blended(blended(inner(-1.0 * left->gradient(e)), inner(right->gradient(e)), rightward),
                       oriented(along, perpendicular(depth.gradient(e), along), outer_helix, outer_sheet), out);
    };
    Mesh mesh = laplace.mesh();
    mesh.fibers.resize(mesh.elements());
    mesh.sheets.resize(mesh.elements());
    const auto lay = [&](std::size_t e) {
        const Triad triad = triad_of(e);
        std::ranges::copy(triad[0], mesh.fibers[e].begin());
        std::ranges::copy(triad[2], mesh.sheets[e].begin());
    };
    parallel_for(device, mesh.elements(), lay, 4096);
    return mesh;
}

}  // namespace vivace::cardiac
