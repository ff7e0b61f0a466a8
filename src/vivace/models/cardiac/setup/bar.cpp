#include "vivace/models/cardiac/setup/bar.hpp"

#include <unordered_map>
#include <unordered_set>

#include "vivace/core/exact_sum.hpp"

namespace vivace::cardiac {
namespace {

/// The elements that pass a test and are joined to the seed by others that do; tetrahedra by their faces.
template <class Test>
std::vector<std::int32_t> flood(const Discretization& tissue, std::int32_t seed, const Test& test) {
    std::vector<std::int32_t> found{seed};
    std::unordered_set<std::int32_t> seen{-1, seed};
    const auto visit = [&](std::int32_t other) {
        if (seen.insert(other).second && test(other)) found.push_back(other);
    };
    for (std::size_t next = 0; next < found.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
        if (tissue.mesh().corners == 4) {
            std::ranges::for_each(tissue.across(found[next]), visit);
            continue;
        }
        for (const std::int32_t node : tissue.mesh().element(found[next]))
            std::ranges::for_each(tissue.elements_at(node), visit);
    }
    return found;
}

/// Whether the cross-section keeps its size and place, as a plane wave needs.
bool is_straight(const Bar& bar) {
    constexpr int parts = 4;
    constexpr double most_narrowing = 0.8;
    constexpr double most_slope = 0.15;
    std::array<double, parts> sizes{};
    std::array<Vec3, parts> centers{};
    for (std::size_t e = 0; e < bar.mesh.elements(); ++e) {
        const Vec3 center = bar.mesh.centroid(e);
        const int part = std::clamp(static_cast<int>(parts * center[0] / bar.layout.length), 0, parts - 1);
        sizes.at(part) += bar.mesh.measure(e);
        centers.at(part) += bar.mesh.measure(e) * center;
    }
    if (std::ranges::min(sizes) < most_narrowing * std::ranges::max(sizes)) return false;
    const Vec3 timed = (1 / sizes[3]) * centers[3] - (1 / sizes[1]) * centers[1];
    return std::hypot(timed[1], timed[2]) < most_slope * timed[0];
}

}  // namespace

BarLayout BarLayout::for_spacing(double spacing) {
    const double paced = spacing * std::ceil(std::max(1.5 / spacing, 2.0)) * (1 + 1e-6);
    const double from = paced + std::max(1.5, 3 * spacing);
    const double to = from + std::max(3.0, 9 * spacing);
    return {.paced = paced, .from = from, .to = to, .length = to + std::max(1.0, 2 * spacing)};
}

void untangle(Mesh& mesh, std::span<const Vec3> before, double share) {
    const auto kept_share = [&](std::size_t e) {
        const auto edge = [nodes = mesh.element(e)](std::span<const Vec3> points, int corner) {
            return points[nodes[corner]] - points[nodes[0]];
        };
        const Vec3 old_area = cross(edge(before, 1), edge(before, 2));
        const Vec3 area = cross(edge(mesh.points, 1), edge(mesh.points, 2));
        if (mesh.corners == 3) return dot(area, old_area) / dot(old_area, old_area);
        return dot(area, edge(mesh.points, 3)) / dot(old_area, edge(before, 3));
    };
    for (bool crushed = true; std::exchange(crushed, false);) {
        for (std::size_t e = 0; e < mesh.elements(); ++e) {
            if (!(kept_share(e) <= share)) continue;
            crushed = true;
            for (const std::int32_t node : mesh.element(e))
                mesh.points[node] += 0.1 * (before[node] - mesh.points[node]);
        }
    }
}

std::optional<Bar> cut_bar(const Discretization& tissue, std::int32_t element, const Vec3& direction, const Vec3& side,
                           double spacing) {
    const Mesh& mesh = tissue.mesh();
    const BarLayout layout = BarLayout::for_spacing(spacing);
    const double half_width = (mesh.corners == 4 ? 4 : 12) * spacing;
    const Vec3 seed = mesh.centroid(element);
    const auto local = [&, up = cross(direction, side)](const Vec3& point) {
        return Vec3{{dot(point - seed, direction), dot(point - seed, side), dot(point - seed, up)}};
    };
    const auto lies_between = [&](double first, double last) {
        return [&, first, last](std::int32_t e) {
            const Vec3 at = local(mesh.centroid(e));
            return at[0] >= first && at[0] <= last && std::max(std::abs(at[1]), std::abs(at[2])) <= half_width;
        };
    };
    // The timed part lies around the seed, where the frame fits best, as far as the tissue reaches.
    Extent reach;
    for (const std::int32_t e : flood(tissue, element, lies_between(-layout.length, layout.length)))
        reach += local(mesh.centroid(e))[0];
    if (reach.high - reach.low < layout.length) return {};
    const double start = std::clamp(-(layout.from + layout.to) / 2, reach.low, reach.high - layout.length);
    const std::vector<std::int32_t> elements = flood(tissue, element, lies_between(start, start + layout.length));

    Bar bar{.mesh = {}, .layout = layout};
    bar.mesh.corners = mesh.corners;
    bar.mesh.tags.resize(elements.size());
    std::unordered_map<std::int32_t, std::int32_t> numbers;
    std::vector<Vec3> uncut;
    for (const std::int32_t e : elements) {
        for (const std::int32_t node : mesh.element(e)) {
            const auto [number, is_new] = numbers.emplace(node, numbers.size());
            bar.mesh.connectivity.push_back(number->second);
            if (!is_new) continue;
            uncut.push_back(local(mesh.points[node]) - Vec3{{start, 0, 0}});
            Vec3& point = bar.mesh.points.emplace_back(uncut.back());
            for (const std::int32_t other : tissue.elements_at(node)) {  // a jagged wall would slow the wave
                const Vec3 at = local(mesh.centroid(other));
                for (const int axis : {1, 2}) {
                    if (std::abs(at[axis]) > half_width) point[axis] = std::copysign(half_width, at[axis]);
                }
            }
        }
    }
    untangle(bar.mesh, uncut, 0.3);
    return is_straight(bar) ? std::optional(std::move(bar)) : std::nullopt;
}

}  // namespace vivace::cardiac
