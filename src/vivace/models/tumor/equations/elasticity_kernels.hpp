#pragma once

// Linear elasticity with an eigenstrain e*, at equilibrium, on a staggered grid:
//
//     div sigma = 0,    sigma = lambda tr(e - e* I) I + 2 mu (e - e* I),    e = (grad u + grad u^T)/2.
//
// The displacement u is in mm, and Lame's moduli in the energy's arbitrary unit.

#include "vivace/models/tumor/equations/tissue.hpp"

namespace vivace::tumor {

/// A displaced tissue. Edge `k` of a voxel is the one along axis k, on the low side of the other two axes.
template <class Real> struct Deformation {
    Matrix m;
    Input<Real> matrix;
    Components<Real> displacement;
    Spacing<Real> spacing;
    std::array<Real, 3> uniform_stretch = {};  ///< of the box itself, on top of the displacement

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
        return spacing.inverse(at) * (at.beside(displacement[axis], axis, 1, 0) - at(displacement[axis])) +
               uniform_stretch[axis];
    }

    /// `value`, but zero where the edge lies in a wall.
    template <int N>
    VIVACE_INLINE static Batch<Real, N> off_walls(const Voxels<Real, N>& at, int a, int b, Batch<Real, N> value) {
        return between_voxels(at, a, between_voxels(at, b, value));
    }
    template <int N> VIVACE_INLINE Batch<Real, N> shear_strain(const Voxels<Real, N>& at, int a, int b) const {
        const auto slip = [&](int of, int along) {
            return at(displacement[of]) - at.shifted(along, -1)(displacement[of]);
        };
        return off_walls(at, a, b, spacing.inverse(at) / 2 * (slip(a, b) + slip(b, a)));
    }
};

/// Sums the dilation that unbounded tissue would have. Where the moduli are uniform, (lambda + 2 mu) div u -
/// (3 lambda + 2 mu) eigenstrain is the same everywhere, and so the same as in distant healthy tissue (Eshelby 1957).
template <class Real> struct FreeDilation {
    using Lane = Real;
    Deformation<Real> body;

    template <int N> VIVACE_INLINE Terms<Batch<Real, N>, 1, 0> operator()(const Voxels<Real, N>& at) const {
        using V = Batch<Real, N>;
        const auto swelling = [&](const V& q) { return (3 * body.lame(q) + 2 * body.shear(q)) * body.eigenstrain(q); };
        const V q = body.blend(at);
        const V healthy = smoothstep(V(body.m.rest_fraction));
        return {{(swelling(q) - swelling(healthy)) / (body.lame(q) + 2 * body.shear(q))}, {}};
    }
};

/// The divergence of the stress on each face that can move.
template <class Real> struct NetForce {
    using Lane = Real;
    Deformation<Real> body;
    Real eigenstrain_weight;
    Components<Real> force;

    template <int N> VIVACE_INLINE Batch<Real, N> normal_stress(const Voxels<Real, N>& at, int a) const {
        const auto q = body.blend(at);
        const auto rest = eigenstrain_weight * body.eigenstrain(q);
        const auto trace = body.stretch(at, 0) + body.stretch(at, 1) + body.stretch(at, 2) - 3 * rest;
        return 2 * body.shear(q) * (body.stretch(at, a) - rest) + body.lame(q) * trace;
    }
    template <int N> VIVACE_INLINE Batch<Real, N> shear_stress(const Voxels<Real, N>& at, int a, int b) const {
        const auto around = (body.blend(at) + body.blend(at.shifted(a, -1).shifted(b, -1))) +
                            (body.blend(at.shifted(a, -1)) + body.blend(at.shifted(b, -1)));
        return body.off_walls(at, a, b, 2 * body.shear(0.25 * around) * body.shear_strain(at, a, b));
    }

    template <int N> VIVACE_INLINE Batch<Real, N> along(const Voxels<Real, N>& at, int a) const {
        if (at.is_flat(a)) return 0;
        auto sum = normal_stress(at, a) - normal_stress(at.shifted(a, -1), a);
        VIVACE_UNROLL
        for (int b = 0; b < 3; ++b) {
            if (b != a && !at.is_flat(b)) sum += shear_stress(at.shifted(b, 1), a, b) - shear_stress(at, a, b);
        }
        return at.where(a, 0, 0, body.spacing.inverse(at) * sum);
    }

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        const std::array sums{along(at, 0), along(at, 1), along(at, 2)};
        VIVACE_UNROLL
        for (int a = 0; a < 3; ++a) {
            if (!at.is_flat(a)) at.set(force[a], sums[a]);
        }
    }
};

/// target = keep x target + weight x other, and zero on the walls.
template <class Real> struct Combine {
    using Lane = Real;
    Components<Real> target;
    Real keep;
    Components<Real> other;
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
    Components<Real> left, right;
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
        if (potential.data() != nullptr)
            at.set(potential, m.elastic_weight * 6 * at(body.matrix) * (1 - at(body.matrix)) * by_blend);
        if (dilation.data() != nullptr) at.set(dilation, stretch);
        return {{m.elastic_weight * (0.5 * body.lame(q) * square(trace) + body.shear(q) * squares)}, {}};
    }
};

}  // namespace vivace::tumor
