#include "vivace/models/tumor/output/views.hpp"

namespace vivace::tumor {

Samples::Samples(const Domain& grid, int axis, int most) {
    const int length = grid.cells()[axis];
    const int count = grid.is_halved(axis) ? 2 * length : length;
    const int first = grid.is_halved(axis) && grid.is_open(axis, 1) ? -length : 0;
    for (int i = first; i < first + count; i += (count + most - 1) / most) {
        voxels.push_back(i < 0 ? -1 - i : i < length ? i : 2 * length - 1 - i);
        coordinates.push_back(grid.origin[axis] + (i + 0.5) * grid.spacing);
    }
}

std::vector<float> sampled(const BoxReader& read, const Domain& grid, const std::array<Samples, 3>& axes) {
    std::vector<float> values = thinned(read, grid.box(), {axes[0].voxels, axes[1].voxels, axes[2].voxels});
    for (float& value : values) value = std::abs(value) < 1e-6F ? 0 : value;  // tails would only swell the page
    return values;
}

Curve radial_profile(const BoxReader& read, const Domain& grid, const Vec3& center) {
    double reach = 0;
    for (int axis = 0; axis < grid.dimensions(); ++axis) {
        const double inward = center[axis] - grid.origin[axis];
        reach = std::max({reach, inward, grid.lengths[axis] * grid.spacing - inward});
    }
    struct Shell {
        double voxels = 0, radius = 0, value = 0;
    };
    std::vector<Shell> shells(static_cast<std::size_t>(reach / grid.spacing));
    for (const Box& slab : slabs_of(grid.box())) {
        const std::vector<float> values = read(slab);
        slab.each([&](const Int3& p) {
            const double radius = norm(grid.center_of(p) - center);
            const auto i = static_cast<std::size_t>(radius / grid.spacing);
            if (i < shells.size())
                shells[i] = {shells[i].voxels + 1, shells[i].radius + radius, shells[i].value + values[slab.number(p)]};
        });
    }
    Curve curve;
    for (const Shell& shell : shells) {
        if (shell.voxels == 0) continue;
        curve.x.push_back(shell.radius / shell.voxels);
        curve.y.push_back(shell.value / shell.voxels);
    }
    return curve;
}

// Naive surface nets (after Gibson 1998): a point in each cube of samples that the surface cuts, and a quadrilateral
// around each cut edge.
std::pair<Scene, std::vector<Weights>> surface(const std::vector<float>& share, double level,
                                               const std::array<Samples, 3>& axes) {
    Box samples;
    Box cubes;
    for (int axis = 0; axis < 3; ++axis) {
        samples.end[axis] = static_cast<int>(axes[axis].voxels.size());
        cubes.end[axis] = samples.end[axis] - 1;
    }
    const auto voxel = [&](const Int3& p) { return samples.number(p); };
    const auto point = [&](const Int3& p) {
        return Vec3{{axes[0].coordinates[p[0]], axes[1].coordinates[p[1]], axes[2].coordinates[p[2]]}};
    };
    const auto height = [&](const Int3& p) { return share[voxel(p)] - level; };
    const auto moved = [](Int3 p, int axis, int by) {
        p[axis] += by;
        return p;
    };

    Scene scene{"mm", {}, {}, {}};
    std::vector<Weights> all_weights;
    std::vector<std::int32_t> point_in(cubes.size());
    cubes.each([&](const Int3& cube) {
        Vec3 sum{};
        int cuts = 0;
        Weights weights;
        Box{cube, {cube[0] + 2, cube[1] + 2, cube[2] + 2}}.each([&](const Int3& p) {
            for (int axis = 0; axis < 3; ++axis) {
                const Int3 q = moved(p, axis, 1);
                if (p[axis] > cube[axis] || (height(p) > 0) == (height(q) > 0)) continue;
                const double along = height(p) / (height(p) - height(q));
                sum += point(p) + along * (point(q) - point(p));
                weights.insert(weights.end(), {{voxel(p), 1 - along}, {voxel(q), along}});
                ++cuts;
            }
        });
        if (cuts == 0) return;
        point_in[cubes.number(cube)] = static_cast<std::int32_t>(scene.points.size());
        scene.points.push_back(1.0 / cuts * sum);
        for (auto& entry : weights) entry.second /= cuts;
        all_weights.push_back(std::move(weights));
        for (int axis = 0; axis < 3; ++axis) {
            const int a = (axis + 1) % 3;
            const int b = (axis + 2) % 3;
            if (cube[a] == 0 || cube[b] == 0 || (height(cube) > 0) == (height(moved(cube, axis, 1)) > 0)) continue;
            std::array corners{cube, moved(cube, a, -1), moved(moved(cube, a, -1), b, -1), moved(cube, b, -1)};
            if (height(cube) <= 0) std::swap(corners[1], corners[3]);
            for (const int corner : {0, 1, 2, 0, 2, 3})
                scene.triangles.push_back(point_in[cubes.number(corners[corner])]);
        }
    });
    return {scene, all_weights};
}

}  // namespace vivace::tumor
