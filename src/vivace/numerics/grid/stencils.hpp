#pragma once

// Finite volumes, written so that one kernel serves a uniform grid and the levels of a refined one.

#include <vector>

#include "vivace/device/for_each_voxel.hpp"

namespace vivace {

/// Every level spans the same box, so its number of voxels tells their size.
template <class Real> struct Spacing {
    Real over_length;  ///< of the box along x

    template <int N> VIVACE_INLINE Real inverse(const Voxels<Real, N>& at) const {
        return over_length * static_cast<Real>(at.layout.cells[0]);
    }

    /// The voxels' distance from the low wall of an axis.
    template <int N> VIVACE_INLINE Batch<Real, N> center(const Voxels<Real, N>& at, int axis) const {
        const Batch<Real, N> lanes = axis == 0 ? at.lane_numbers() : 0;
        return (lanes + (static_cast<Real>(at.position[axis]) + Real(0.5))) * (1 / inverse(at));
    }
};

/// The fields whose ghosts a kernel reads. Null views are skipped.
template <class Real> struct Ghosts {
    /// What a fine voxel sees across a seam, where its neighbor is coarser.
    enum Seam {
        sloped,  ///< a value that gives it the coarse voxel's gradient: of second order, but it can overshoot
        bounded  ///< the coarse voxel's own value
    };
    std::vector<View<Real>> fields;
    Seam seam = sloped;
    int depth = 1;  ///< 1 with edges and corners, or 2 along the axes and bounded
};

/// `value`, but zero where the low face along the axis is a wall.
template <class Real, int N>
VIVACE_INLINE Batch<Real, N> between_voxels(const Voxels<Real, N>& at, int axis, const Batch<Real, N>& value) {
    return at.where(axis, 0, 0, at.where(axis, at.last(axis) + 1, 0, value));
}

/// Copies a field or, without one, writes a constant.
template <class Real> struct Assign {
    using Lane = Real;
    View<Real> to;
    View<const Real> from = {};
    Real constant = 0;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        at.set(to, from.data() != nullptr ? at(from) : constant);
    }
};

/// Stores `rule(at, axis)`, a number for the low face along an axis. Runs on the faces.
template <class Rule> struct OnFaces {
    using Lane = typename Rule::Lane;
    Rule rule;
    std::array<View<Lane>, 3> faces;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Lane, N>& at) const {
        std::array<Batch<Lane, N>, 3> values;  // all loads before any store, so that the axes share theirs
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) values[axis] = at.is_flat(axis) ? 0 : rule(at, axis);
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (!at.is_flat(axis)) at.set(faces[axis], values[axis]);
        }
    }
};

/// A balance of `Law::count` amounts over a voxel's faces. `law.through(at, axis, face)` is what the voxel gains, by
/// area, through its low (0) or high (1) face; `law.finish(at, gain)` takes the sums, by volume, and may return Terms.
/// On a seam the coarse voxel gets the mean of the fine faces, so a law that conserves within a level does so
/// between levels too.
template <class Law> struct Balance {
    using Lane = typename Law::Lane;
    Law law;
    Spacing<Lane> spacing;
    std::array<View<const Lane>, Law::count> seams = {};  ///< the fine faces' gain less the coarse one's, if any

    template <int N> VIVACE_INLINE auto operator()(const Voxels<Lane, N>& at) const {
        std::array<Batch<Lane, N>, Law::count> gain;
        VIVACE_UNROLL
        for (int k = 0; k < Law::count; ++k) gain[k] = seams[0].data() != nullptr ? at(seams[k]) : 0;
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (at.is_flat(axis)) continue;
            const auto low = law.through(at, axis, 0);
            const auto high = law.through(at, axis, 1);
            VIVACE_UNROLL
            for (int k = 0; k < Law::count; ++k) gain[k] += low[k] + high[k];
        }
        VIVACE_UNROLL
        for (int k = 0; k < Law::count; ++k) gain[k] *= spacing.inverse(at);
        return law.finish(at, gain);
    }
};

template <class Kernel>
concept ReducingKernel = !std::is_void_v<std::invoke_result_t<Kernel, Voxels<typename Kernel::Lane, 1>>>;

}  // namespace vivace
