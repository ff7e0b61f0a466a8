#pragma once

#include <algorithm>
#include <cmath>

#include "vivace/models/receptors/system/system.hpp"

namespace vivace::receptors {

/// Finds the points within a radius of another, on the host, for set-up and analysis. Points may be added as it is
/// used.
class PointGrid {
public:
    PointGrid(const Membrane& membrane, double radius, std::size_t expected) : membrane_(membrane), radius_(radius) {
        const double most = 2.0 * static_cast<double>(expected) + 1;
        const double side = std::max(radius, std::sqrt(membrane.area() / most));
        for (int axis : {0, 1}) cells_[axis] = static_cast<int>(std::clamp(membrane.size[axis] / side, 1.0, most));
        heads_.assign(std::size_t{1} * cells_[0] * cells_[1], -1);
    }

    /// The point must be on the membrane.
    void add(Vec2 point, int id) {
        int& head = heads_[std::size_t{1} * cell(point.y, 1) * cells_[0] + cell(point.x, 0)];
        entries_.push_back({point, id, head});
        head = static_cast<int>(entries_.size()) - 1;
    }

    /// Calls `visit(id, way, distance)` for each point no farther than the radius.
    template <class Visit> void each_near(Vec2 point, const Visit& visit) const {
        const int column = cell(point.x, 0) + cells_[0] - 1;
        const int row = cell(point.y, 1) + cells_[1] - 1;
        for (int up = 0; up < std::min(cells_[1], 3); ++up) {
            for (int right = 0; right < std::min(cells_[0], 3); ++right) {
                int at = heads_[std::size_t{1} * ((row + up) % cells_[1]) * cells_[0] + (column + right) % cells_[0]];
                for (; at >= 0; at = entries_[at].next) {
                    const Vec2 displacement = membrane_.between(point, entries_[at].point);
                    const double squared = displacement.x * displacement.x + displacement.y * displacement.y;
                    if (squared <= radius_ * radius_) visit(entries_[at].id, displacement, std::sqrt(squared));
                }
            }
        }
    }

private:
    struct Entry {
        Vec2 point;
        int id, next;
    };

    int cell(double x, int axis) const {
        return std::clamp(static_cast<int>(x / membrane_.size[axis] * cells_[axis]), 0, cells_[axis] - 1);
    }

    Membrane membrane_;
    double radius_;
    std::array<int, 2> cells_{};
    std::vector<int> heads_;
    std::vector<Entry> entries_;
};

/// With each point under its place in the list.
template <class Points> PointGrid grid_of(const Membrane& membrane, double radius, const Points& points) {
    PointGrid grid(membrane, radius, points.size());
    for (int i = 0; i < std::ssize(points); ++i) grid.add(points[i], i);
    return grid;
}

}  // namespace vivace::receptors
