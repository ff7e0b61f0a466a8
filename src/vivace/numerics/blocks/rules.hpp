#pragma once

// How values pass between levels: the rules that routes run.

#include "vivace/numerics/blocks/route.hpp"
#include "vivace/numerics/blocks/tree.hpp"
#include "vivace/numerics/grid/resample.hpp"

namespace vivace {

/// The mean of the eight values from `first` on. An axis without a stride counts each twice, which changes no bit.
template <class Real> VIVACE_INLINE Real mean_of_eight(const Real* first, const Int3& stride) {
    const auto row = [&](int start) { return first[start] + first[start + stride[0]]; };
    return Real(0.125) * ((row(0) + row(stride[1])) + (row(stride[2]) + row(stride[2] + stride[1])));
}

/// The mean of a coarse voxel's children or, with a `Normal` axis, of the fine faces in its low face.
template <class Real> struct MeanRule {
    using Lane = Real;
    static constexpr int width = 1;
    Bundle<const Real> from;
    int normal = -1;

    VIVACE_INLINE std::array<Real, 1> operator()(const Patch& patch, const Int3& p, int k) const {
        const auto along = [&](int axis) { return axis == normal ? 0 : patch.from.stride[axis]; };
        const Real* children = &from[k][patch.from.index({2 * p[0], 2 * p[1], 2 * p[2]})];
        return {mean_of_eight(children, {along(0), along(1), along(2)})};
    }
};

/// Turns a ghost that holds the coarse voxel's value into one that gives each fine face the gradient between the coarse
/// voxel and the mean of the fine ones. The coarse voxel sees that mean, so its flux is the sum of the fine fluxes,
/// with any coefficients on their faces. It is exact for a linear field, and solutions are of second order.
template <class Real> struct SlopedGhostRule {
    using Lane = Real;
    static constexpr int width = 1;
    Bundle<const Real> fields;

    VIVACE_INLINE std::array<Real, 1> operator()(const Patch& patch, const Int3& p, int k) const {
        const Layout& block = patch.from;
        const auto nearest = [&](int axis) {
            return std::min(std::max(p[axis], block.first[axis]), block.first[axis] + BlockTree::side - 1);
        };
        const Int3 q{nearest(0), nearest(1), nearest(2)};
        const Real mean = mean_of_eight(&fields[k][block.index({q[0] & ~1, q[1] & ~1, q[2] & ~1})], block.stride);
        return {fields[k][block.index(q)] + Real(0.5) * (fields[k][block.index(p)] - mean)};
    }
};

template <class Real> struct TrilinearRule {
    using Lane = Real;
    static constexpr int width = 1;
    Bundle<const Real> from;

    VIVACE_INLINE std::array<Real, 1> operator()(const Patch& patch, const Int3& p, int k) const {
        return {trilinear(Voxels<Real, 1>(patch.to, p), patch.from, from[k]).raw};
    }
};

/// A new block's voxels from their parent and its central slopes, which keeps the parent's content. The fields are
/// shares of one whole, so their slopes are cut by one factor, until neither they nor their sum has a new extreme.
template <class Real> struct NewBlockRule {
    using Lane = Real;
    static constexpr int width = 1;
    Bundle<const Real> from;

    VIVACE_INLINE std::array<Real, 1> operator()(const Patch& patch, const Int3& p, int k) const {
        using V = Batch<Real, 1>;
        const Voxels<Real, 1> parent(patch.from, {p[0] / 2, p[1] / 2, p[2] / 2});
        V allowed = 1;
        V offset = 0;
        for (int share = 0; share <= from.count; ++share) {
            const auto value = [&](int axis, int by) {
                if (share < from.count) return parent(from[share], axis, by);
                V sum = 0;
                for (int i = 0; i < from.count; ++i) sum += parent(from[i], axis, by);
                return sum;
            };
            const V center = value(0, 0);
            V room_above = 0;
            V room_below = 0;
            V reach = 0;
            for (int axis = 0; axis < 3 && !parent.is_flat(axis); ++axis) {
                const V below = value(axis, -1);
                const V above = value(axis, 1);
                room_above = max(room_above, max(below, above) - center);
                room_below = max(room_below, center - min(below, above));
                reach += 0.125 * abs(above - below);
                if (share == k) offset += (p[axis] % 2 == 0 ? -0.125 : 0.125) * (above - below);
            }
            if (const V room = min(room_above, room_below); any(room < reach)) allowed = min(allowed, room / reach);
        }
        return {flushed(parent(from[k]) + allowed * offset).raw};
    }
};

/// What a Balance gains through a seam. From the fine side it is the mean over the ghosts that lie in the coarse voxel;
/// from the coarse side, the negative of what that voxel would have found by itself.
template <class Law> struct SeamRule {
    using Lane = typename Law::Lane;
    static constexpr int width = Law::count;
    Law law;
    int axis;

    VIVACE_INLINE std::array<Lane, width> operator()(const Patch& patch, const Int3& p, int /*k*/) const {
        const bool fine = patch.finer < 0;
        Box voxels{p, {p[0] + 1, p[1] + 1, p[2] + 1}};
        for (int along = 0; fine && along < 3 && patch.from.stride[along] != 0; ++along) {
            voxels.first[along] = 2 * p[along] + (along == axis ? patch.face : 0);
            voxels.end[along] = voxels.first[along] + (along == axis ? 1 : 2);
        }
        const auto count = static_cast<unsigned>(voxels.size());
        std::array<Lane, width> gain{};
        for (unsigned i = 0; i < count; ++i) {
            const auto part = law.through(Voxels<Lane, 1>(patch.from, voxels.voxel(i)), axis, patch.face);
            for (int k = 0; k < width; ++k) gain[k] += part[k].raw;
        }
        for (int k = 0; k < width; ++k) gain[k] *= fine ? 1 / static_cast<Lane>(count) : -1;
        return gain;
    }
};

}  // namespace vivace
