#include "vivace/io/mesh.hpp"

#include <algorithm>

namespace vivace {

double Mesh::mean_edge(std::size_t e) const {
    const auto at = element(e);
    double sum = 0;
    for (int a = 0; a < corners; ++a) {
        for (int b = 0; b < a; ++b) sum += norm(points[at[a]] - points[at[b]]);
    }
    return 2 * sum / (corners * (corners - 1));
}

std::string Mesh::element_kind() const { return corners == 2 ? "lines" : corners == 3 ? "triangles" : "tetrahedra"; }

std::string Mesh::measure_name() const { return corners == 2 ? "length" : corners == 3 ? "area" : "volume"; }

Bounds bounds_of(std::span<const Vec3> points) {
    Bounds box{points.front(), points.front()};
    for (const Vec3& point : points) {
        for (int axis = 0; axis < 3; ++axis) {
            box.low[axis] = std::min(box.low[axis], point[axis]);
            box.high[axis] = std::max(box.high[axis], point[axis]);
        }
    }
    return box;
}

}  // namespace vivace
