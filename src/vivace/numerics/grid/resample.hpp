#pragma once

// Kernels between a grid and the one of twice its spacing.

#include "vivace/numerics/grid/grid.hpp"

namespace vivace {

/// The fine voxels in a coarse one.
template <class Real> struct Children {
    Layout fine;
    std::array<Real, 3> last_share;  ///< of the first child in the last coarse voxel; 1 if it is the only one

    static Children in(const Grid<Real>& grid) {
        Children children{grid.layout(), {}};
        for (int axis = 0; axis < 3; ++axis) {
            const bool odd = grid.layout().cells[axis] % 2 == 1;
            children.last_share[axis] = static_cast<Real>(odd ? 1 : 1 / (1 + grid.last_width(axis)));
        }
        return children;
    }

    /// The means, by volume, of the K numbers that `value(child)` gives. With a `normal` axis, the means by area
    /// over the low face along it.
    template <int K, int N, class Value>
    VIVACE_INLINE std::array<Batch<Real, N>, K> mean(const Voxels<Real, N>& at, const Value& value,
                                                     int normal = -1) const {
        using V = Batch<Real, N>;
        const auto share = [&](int axis) {
            return axis == normal ? V(1) : at.where(axis, at.last(axis), last_share[axis], 0.5);
        };
        const V share_x = share(0);
        const Real share_y = share(1)[0];
        const Real share_z = share(2)[0];
        std::array<V, K> sum;
        for (V& term : sum) term = 0;
        for (int z = 0; z < (share_z < 1 ? 2 : 1); ++z) {
            for (int y = 0; y < (share_y < 1 ? 2 : 1); ++y) {
                Voxels<Real, N> row(fine, {2 * at.position[0], 2 * at.position[1] + y, 2 * at.position[2] + z});
                row.inner = at.inner;
                const std::array<V, K> left = value(row);
                const std::array<V, K> right = value(row.shifted(0, N));
                const Real weight = (y == 0 ? share_y : 1 - share_y) * (z == 0 ? share_z : 1 - share_z);
                VIVACE_UNROLL
                for (int k = 0; k < K; ++k) {
                    const auto lane = [&](int i) { return i < N ? left[k][i] : right[k][i - N]; };
                    const V first = batch_of<Real, N>([&](int i) { return lane(2 * i); });
                    const V second = batch_of<Real, N>([&](int i) { return lane(2 * i + 1); });
                    sum[k] += weight * select(share_x < 1, share_x * first + (1 - share_x) * second, first);
                }
            }
        }
        return sum;
    }
};

/// The coarse field's value in each fine voxel's parent, or in a neighbor of the parent.
template <class Real, int N>
VIVACE_INLINE Batch<Real, N> of_parent(const Voxels<Real, N>& at, const Layout& coarse, View<const Real> field,
                                       const Int3& shift = {}) {
    const Int3& p = at.position;
    const auto parents =
        Voxels<Real, N>(coarse, {p[0] / 2 + shift[0], p[1] / 2 + shift[1], p[2] / 2 + shift[2]})(field);
    return batch_of<Real, N>([&](int i) { return parents[i / 2]; });
}

/// Runs on the coarse grid.
template <class Real> struct Average {
    using Lane = Real;
    Children<Real> children;
    View<const Real> fine;
    View<Real> coarse;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        at.set(coarse, children.template mean<1>(at, [&](const auto& child) { return std::array{child(fine)}; })[0]);
    }
};

/// A coarse field at fine voxels, linear along the first `Axes` axes and constant beyond the outermost centers.
template <int Axes, class Real, int N>
VIVACE_INLINE Batch<Real, N> multilinear(const Voxels<Real, N>& at, const Layout& parents, View<const Real> coarse,
                                         Int3 shift) {
    using V = Batch<Real, N>;
    if constexpr (Axes == 0) {
        return of_parent(at, parents, coarse, shift);
    } else {
        constexpr int axis = Axes - 1;
        const int last = 2 * parents.cells[axis] - 1;
        const V near = multilinear<axis>(at, parents, coarse, shift);
        V far;
        if constexpr (axis == 0 && N > 1) {
            const V below = at.where(0, 0, near, of_parent(at, parents, coarse, {-1, shift[1], shift[2]}));
            const V above = at.where(0, last, near, of_parent(at, parents, coarse, {1, shift[1], shift[2]}));
            far = batch_of<Real, N>([&](int i) { return i % 2 == 0 ? below[i] : above[i]; });
        } else {
            const int p = at.position[axis];
            shift[axis] = p == 0 || p == last ? 0 : 2 * (p % 2) - 1;
            far = multilinear<axis>(at, parents, coarse, shift);
        }
        return near + 0.25 * (far - near);
    }
}

template <class Real, int N>
VIVACE_INLINE Batch<Real, N> trilinear(const Voxels<Real, N>& at, const Layout& parents, View<const Real> coarse) {
    return multilinear<3>(at, parents, coarse, {});
}

/// Runs on the fine grid.
template <class Real> struct Interpolate {
    using Lane = Real;
    Layout parents;
    View<const Real> coarse;
    View<Real> fine;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        at.set(fine, trilinear(at, parents, coarse));
    }
};

}  // namespace vivace
