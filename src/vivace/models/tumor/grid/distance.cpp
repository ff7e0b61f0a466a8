#include "vivace/models/tumor/grid/distance.hpp"

#include <limits>

#include "vivace/core/scalar.hpp"

namespace vivace::tumor {
namespace {

/// The squared distance to the nearest voxel of one kind. It separates: a minimum along each axis in turn.
std::vector<float> squared_distance(const std::vector<bool>& mask, bool kind, const Box& box, const Vec3& spacing) {
    std::vector<float> squares(mask.size());
    for (std::size_t i = 0; i < mask.size(); ++i) squares[i] = mask[i] == kind ? 0 : std::numeric_limits<float>::max();
    for (int axis = 0; axis < 3; ++axis) {
        const int length = box.length(axis);
        std::vector<float> line(length);
        Box starts = box;
        starts.end[axis] = 1;
        starts.each([&](Int3 p) {
            for (p[axis] = 0; p[axis] < length; ++p[axis]) line[p[axis]] = squares[box.number(p)];
            if (std::ranges::min(line) == std::ranges::max(line)) return;
            for (int& i = p[axis] = 0; i < length; ++i) {
                double best = line[i];
                for (int k = 1; k < length && square(k * spacing[axis]) < best; ++k) {
                    const float nearer = std::min(line[std::max(i - k, 0)], line[std::min(i + k, length - 1)]);
                    best = std::min(best, nearer + square(k * spacing[axis]));
                }
                squares[box.number(p)] = static_cast<float>(best);
            }
        });
    }
    return squares;
}

}  // namespace

std::vector<float> signed_distance(const std::vector<bool>& mask, const Int3& cells, const Vec3& spacing) {
    std::vector<float> distance = squared_distance(mask, true, {{}, cells}, spacing);
    const std::vector<float> depth = squared_distance(mask, false, {{}, cells}, spacing);
    const auto half_voxel = static_cast<float>(std::ranges::min(spacing) / 2);
    for (std::size_t i = 0; i < mask.size(); ++i) {
        distance[i] = mask[i] ? half_voxel - std::sqrt(depth[i]) : std::sqrt(distance[i]) - half_voxel;
    }
    return distance;
}

}  // namespace vivace::tumor
