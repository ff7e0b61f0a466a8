#include "vivace/models/tumor/equations/free_space.hpp"

#include <numbers>

#include "vivace/models/tumor/grid/domain.hpp"

namespace vivace::tumor {

double Monopole::bound(const Domain& grid) const {
    using One = Batch<double, 1>;
    const Vec3 diagonal = grid.center_of(grid.cells());
    const double farthest = dot(diagonal, diagonal) / square(2 * radius);
    return std::abs(strength) * std::max(shape(One(0)).raw, -shape(One(farthest)).raw);
}

Monopole monopole_of(const Domain& grid, const Moments& tumor, double growth, double flow_mobility) {
    using std::numbers::pi;
    if (tumor.volume() == 0 || growth == 0) return {};
    // Between two mirrors the tumor repeats without end, so that axis drops out, and sums are per unit of its length.
    Monopole monopole{.dimensions = 0};
    double voxel = grid.voxel_volume();
    for (int axis = 0; axis < grid.dimensions(); ++axis) {
        const double length = grid.lengths[axis] * grid.spacing;
        const bool low = grid.is_open(axis, 0);
        const bool high = grid.is_open(axis, 1);
        if (!low && !high) {
            voxel /= length;
            continue;
        }
        ++monopole.dimensions;
        monopole.center[axis] = low && high ? tumor.centroid(axis) : low ? length : 0;
    }
    const int d = monopole.dimensions;
    monopole.radius = std::max(math::pow(voxel * tumor.volume() / unit_ball(d), 1.0 / d), grid.spacing);
    const std::array green{monopole.radius, 1 / (4 * pi), 1 / (8 * pi * monopole.radius)};
    monopole.strength = voxel * growth / flow_mobility * green.at(d - 1);
    return monopole;
}

}  // namespace vivace::tumor
