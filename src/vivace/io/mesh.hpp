#pragma once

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

    Vec3 centroid(std::size_t e) const;
    double measure(std::size_t e) const;  ///< its length, area or volume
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
