#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "vivace/core/vec3.hpp"

namespace vivace {

/// Lines, triangles or tetrahedra in space, in their file's own order and length unit.
struct Mesh {
    using Direction = std::array<float, 3>;

    /// Triangles that label part of a volume's boundary.
    struct Surface {
        std::string name;
        std::vector<std::int32_t> triangles;
    };

    std::vector<Vec3> points;
    int corners = 0;                         ///< of each element: 2, 3 or 4
    std::vector<std::int32_t> connectivity;  ///< `corners` points for each element
    std::vector<std::int32_t> tags;          ///< each element's region
    std::vector<Direction> fibers, sheets;   ///< for each element, or empty; not normalized
    std::map<std::int32_t, Surface> surfaces;

    std::size_t elements() const { return tags.size(); }
    std::span<const std::int32_t> element(std::size_t e) const {
        return {connectivity.data() + e * corners, static_cast<std::size_t>(corners)};
    }

    Vec3 centroid(std::size_t e) const {
        Vec3 sum{};
        for (const std::int32_t point : element(e)) sum += points[point];
        return (1.0 / corners) * sum;
    }
    /// Its length, area or volume.
    double measure(std::size_t e) const {
        const auto edge = [&, at = element(e)](int corner) { return points[at[corner]] - points[at[0]]; };
        if (corners == 2) return norm(edge(1));
        const Vec3 area = cross(edge(1), edge(2));
        return corners == 3 ? norm(area) / 2 : std::abs(dot(area, edge(3))) / 6;
    }
    double mean_edge(std::size_t e) const;
    std::string element_kind() const;  ///< "tetrahedra"
    std::string measure_name() const;  ///< "volume"
};

/// The smallest box around some points.
struct Bounds {
    Vec3 low, high;
};
Bounds bounds_of(std::span<const Vec3> points);

}  // namespace vivace
