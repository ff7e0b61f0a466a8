#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

namespace vivace {

using Int3 = std::array<int, 3>;

/// The voxels from `first` up to, but without, `end`.
struct Box {
    Int3 first{}, end{};

    bool operator==(const Box&) const = default;

    constexpr int length(int axis) const { return end[axis] > first[axis] ? end[axis] - first[axis] : 0; }
    constexpr std::size_t size() const { return std::size_t{1} * length(0) * length(1) * length(2); }

    bool contains(const Int3& p) const { return intersection({p, {p[0] + 1, p[1] + 1, p[2] + 1}}).size() > 0; }
    /// Whether a fractional index, at which whole numbers are the voxels' centers, lies in one of these voxels.
    bool covers(const std::array<double, 3>& index) const {
        for (int axis = 0; axis < 3; ++axis) {
            if (!(index[axis] >= first[axis] - 0.5 && index[axis] <= end[axis] - 0.5)) return false;
        }
        return true;
    }
    Box grown(int by) const {
        return {{first[0] - by, first[1] - by, first[2] - by}, {end[0] + by, end[1] + by, end[2] + by}};
    }
    Box intersection(Box other) const {
        for (int axis = 0; axis < 3; ++axis) {
            other.first[axis] = std::max(first[axis], other.first[axis]);
            other.end[axis] = std::min(end[axis], other.end[axis]);
        }
        return other;
    }

    /// The smallest box that holds both.
    Box enclosing(Box other) const {
        if (size() == 0 || other.size() == 0) return size() == 0 ? other : *this;
        for (int axis = 0; axis < 3; ++axis) {
            other.first[axis] = std::min(first[axis], other.first[axis]);
            other.end[axis] = std::max(end[axis], other.end[axis]);
        }
        return other;
    }

    /// The i-th voxel, with x varying fastest.
    template <class Index> constexpr Int3 voxel(Index i) const {
        const auto width = static_cast<Index>(std::max(length(0), 1));
        const auto height = static_cast<Index>(std::max(length(1), 1));
        return {first[0] + static_cast<int>(i % width), first[1] + static_cast<int>(i / width % height),
                first[2] + static_cast<int>(i / width / height)};
    }
    /// The inverse of voxel().
    constexpr std::size_t number(const Int3& p) const {
        return (std::size_t{1} * (p[2] - first[2]) * length(1) + (p[1] - first[1])) * length(0) + (p[0] - first[0]);
    }

    /// Calls `visit(position)` in the order of voxel().
    template <class Visit> void each(const Visit& visit) const {
        for (int z = first[2]; z < end[2]; ++z) {
            for (int y = first[1]; y < end[1]; ++y) {
                for (int x = first[0]; x < end[0]; ++x) visit(Int3{x, y, z});
            }
        }
    }
};

}  // namespace vivace
