#pragma once

#include "vivace/models/tumor/tissue.hpp"

namespace vivace::tumor {

template <class Real> using Components = std::array<View<Real>, 3>;

/// A displaced tissue. Edge `k` of a voxel is the one along axis k, on the low side of the other two axes.
template <class Real> struct Deformation {
    Matrix m;
    Input<Real> matrix;
    Components<const Real> displacement;
    Real over_spacing;

    /// How far the material is from cells (0) toward pure matrix (1).
    template <int N> VIVACE_INLINE Batch<Real, N> blend(const Voxels<Real, N>& at) const {
        return square(at(matrix)) * (3 - 2 * at(matrix));
    }
    template <class V> VIVACE_INLINE V lame(const V& q) const { return m.cell_lame + q * (m.lame - m.cell_lame); }
    template <class V> VIVACE_INLINE V shear(const V& q) const { return m.cell_shear + q * (m.shear - m.cell_shear); }
    template <class V> VIVACE_INLINE V eigenstrain(const V& q) const {
        return m.cell_eigenstrain + q * (m.eigenstrain - m.cell_eigenstrain);
    }

    template <int N> VIVACE_INLINE Batch<Real, N> stretch(const Voxels<Real, N>& at, int axis) const {
        if (at.is_flat(axis)) return 0;
        return over_spacing * (at.beside(displacement[axis], axis, 1, 0) - at(displacement[axis]));
    }

    /// `value`, but zero where the edge lies in a wall.
    template <int N>
    VIVACE_INLINE static Batch<Real, N> off_walls(const Voxels<Real, N>& at, int a, int b, Batch<Real, N> value) {
        value = at.where(a, 0, 0, at.where(a, at.last(a) + 1, 0, value));
        return at.where(b, 0, 0, at.where(b, at.last(b) + 1, 0, value));
    }
    template <int N> VIVACE_INLINE Batch<Real, N> shear_strain(const Voxels<Real, N>& at, int a, int b) const {
        const auto slip = [&](int of, int along) {
            return at(displacement[of]) - at.shifted(along, -1)(displacement[of]);
        };
        return off_walls(at, a, b, over_spacing / 2 * (slip(a, b) + slip(b, a)));
    }
};

template <class Real> struct Stress {
    using Lane = Real;
    Deformation<Real> body;
    Real eigenstrain_weight;
    Components<Real> normal, shear;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        using V = Batch<Real, N>;
        const V q = body.blend(at);
        const V rest = eigenstrain_weight * body.eigenstrain(q);
        const V trace = body.stretch(at, 0) + body.stretch(at, 1) + body.stretch(at, 2) - 3 * rest;
        VIVACE_UNROLL
        for (int k = 0; k < 3; ++k) {
            if (!at.is_flat(k))
                at.set(normal[k], 2 * body.shear(q) * (body.stretch(at, k) - rest) + body.lame(q) * trace);
            const int a = (k + 1) % 3;
            const int b = (k + 2) % 3;
            if (at.is_flat(a) || at.is_flat(b)) continue;
            const V around = q + body.blend(at.shifted(a, -1)) + body.blend(at.shifted(b, -1)) +
                             body.blend(at.shifted(a, -1).shifted(b, -1));
            at.set(shear[k], body.off_walls(at, a, b, 2 * body.shear(0.25 * around) * body.shear_strain(at, a, b)));
        }
    }
};

/// The divergence of the stress on each face that can move.
template <class Real> struct NetForce {
    using Lane = Real;
    Components<const Real> normal, shear;
    Real over_spacing;
    Components<Real> force;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        VIVACE_UNROLL
        for (int a = 0; a < 3; ++a) {
            if (at.is_flat(a)) continue;
            auto sum = at(normal[a]) - at.shifted(a, -1)(normal[a]);
            VIVACE_UNROLL
            for (int b = 0; b < 3; ++b) {
                if (b != a && !at.is_flat(b)) sum += at.beside(shear[3 - a - b], b, 1, 0) - at(shear[3 - a - b]);
            }
            at.set(force[a], at.where(a, 0, 0, over_spacing * sum));
        }
    }
};

/// target = keep x target + weight x other, and zero on the walls.
template <class Real> struct Combine {
    using Lane = Real;
    Components<Real> target;
    Real keep;
    Components<const Real> other;
    Real weight;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        VIVACE_UNROLL
        for (int a = 0; a < 3; ++a) {
            if (!at.is_flat(a)) at.set(target[a], at.where(a, 0, 0, keep * at(target[a]) + weight * at(other[a])));
        }
    }
};

/// The inner product of two vectors, each times `scale`, and the largest magnitude in the first.
template <class Real> struct InnerProduct {
    using Lane = Real;
    Components<const Real> left, right;
    Real scale;

    template <int N> VIVACE_INLINE Terms<Batch<Real, N>, 1, 1> operator()(const Voxels<Real, N>& at) const {
        Terms<Batch<Real, N>, 1, 1> terms{{0}, {0}};
        VIVACE_UNROLL
        for (int a = 0; a < 3; ++a) {
            if (at.is_flat(a)) continue;
            terms.sums[0] += (scale * at(left[a])) * (scale * at(right[a]));
            terms.highs[0] += abs(at(left[a]));
        }
        return terms;
    }
};

/// Returns the energy density. Its stored derivative is exact for the discrete energy.
template <class Real> struct ElasticEnergy {
    using Lane = Real;
    Deformation<Real> body;
    View<Real> potential, dilation;

    template <int N> VIVACE_INLINE Terms<Batch<Real, N>, 1, 0> operator()(const Voxels<Real, N>& at) const {
        using V = Batch<Real, N>;
        const Matrix& m = body.m;
        const V q = body.blend(at);
        const V rest = body.eigenstrain(q);
        V stretch = 0;
        V squares = 0;
        VIVACE_UNROLL
        for (int a = 0; a < 3; ++a) {
            stretch += body.stretch(at, a);
            squares += square(body.stretch(at, a) - rest);
            const int b = (a + 1) % 3;
            if (at.is_flat(a) || at.is_flat(b)) continue;
            VIVACE_UNROLL
            for (int edge = 0; edge < 4; ++edge) {
                squares += 0.5 * square(body.shear_strain(at.shifted(a, edge % 2).shifted(b, edge / 2), a, b));
            }
        }
        const V trace = stretch - 3 * rest;
        const V stress_trace = (2 * body.shear(q) + 3 * body.lame(q)) * trace;
        const V by_blend = (m.lame - m.cell_lame) * 0.5 * square(trace) + (m.shear - m.cell_shear) * squares -
                           (m.eigenstrain - m.cell_eigenstrain) * stress_trace;
        at.set(potential, m.elastic_weight * 6 * at(body.matrix) * (1 - at(body.matrix)) * by_blend);
        at.set(dilation, stretch);
        return {{m.elastic_weight * (0.5 * body.lame(q) * square(trace) + body.shear(q) * squares)}, {}};
    }
};

}  // namespace vivace::tumor
