#pragma once

#include "vivace/numerics/blocks/route.hpp"
#include "vivace/numerics/grid/stencils.hpp"
#include "vivace/numerics/multigrid/multigrid.hpp"

namespace vivace::fas {

template <class Real, int K> using Fields = std::array<View<Real>, K>;

/// The left side of a ScalarProblem (K = 1) or a PhaseProblem (K = 2), on any level.
template <class Real, int K> struct Operator {
    Spacing<Real> spacing;
    Fields<Real, K> unknown;
    std::array<Real, 3> conductivity;
    std::array<std::array<Real, 2>, 3> on_wall;  ///< twice that where the unknown is fixed, and else zero
    std::array<View<const Real>, 3> faces;
    View<const Real> absorption;
    Real wall_value, stabilizer, stiffness;

    template <int N> struct Applied { std::array<Batch<Real, N>, K> unknown, result, diagonal; };

    template <int N> VIVACE_INLINE Applied<N> operator()(const Voxels<Real, N>& at) const {
        using V = Batch<Real, N>;
        std::array<V, K> value;
        std::array<V, K> inflow;  // of the first unknown by the plain Laplacian; of the last with the faces' factors
        std::array<V, K> weights;
        VIVACE_UNROLL
        for (int k = 0; k < K; ++k) value[k] = at(unknown[k]), inflow[k] = weights[k] = 0;
        VIVACE_UNROLL
        for (int face = 0; face < 6; ++face) {
            const int axis = face / 2;
            const int high = face % 2;
            if (at.is_flat(axis)) continue;
            V weight = at.where(axis, high * at.last(axis), on_wall[axis][high], conductivity[axis]);
            VIVACE_UNROLL
            for (int k = 0; k < K; ++k) {
                if (k == K - 1 && faces[0].data() != nullptr) weight *= at.shifted(axis, high)(faces[axis]);
                const V rise = at.beside(unknown[k], axis, 2 * high - 1, wall_value) - value[k];
                inflow[k] = multiply_add(weight, rise, inflow[k]);
                weights[k] += weight;
            }
        }
        const Real scale = square(spacing.inverse(at));
        if constexpr (K == 1) {
            const V a = absorption.data() != nullptr ? at(absorption) : V(0);
            return {value, {a * value[0] - scale * inflow[0]}, {a + scale * weights[0]}};
        } else {
            return {value,
                    {value[0] - scale * inflow[1], value[1] - stabilizer * value[0] + stiffness * scale * inflow[0]},
                    {scale * weights[1], stabilizer + stiffness * scale * weights[0]}};
        }
    }
};

/// Half a Gauss-Seidel sweep.
template <class Real, int K> struct Smooth {
    using Lane = Real;
    Operator<Real, K> left;
    Fields<Real, K> source;
    Real overrelaxation;
    int color;

    template <int N> VIVACE_INLINE std::array<Batch<Real, N>, K> operator()(const Voxels<Real, N>& at) const {
        const auto [value, result, diagonal] = left(at);
        const auto residual = at(source[0]) - result[0];
        if constexpr (K == 1) {
            return {flushed(value[0] + overrelaxation * reciprocal(diagonal[0]) * residual)};
        } else {
            const auto second = at(source[1]) - result[1];
            const auto change = (residual - diagonal[0] * second) * reciprocal(1 + diagonal[0] * diagonal[1]);
            return {flushed(value[0] + change), flushed(value[1] + (second + diagonal[1] * change))};
        }
    }
    template <int N>
    VIVACE_INLINE void commit(const Voxels<Real, N>& at, const std::array<Batch<Real, N>, K>& values) const {
        for (int k = 0; k < K; ++k) at.set(left.unknown[k], values[k]);
    }
};

/// to = from + sign x the left side.
template <class Real, int K> struct AddLeftSide {
    using Lane = Real;
    Operator<Real, K> left;
    Real sign;
    Fields<Real, K> from, to;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        const auto result = left(at).result;
        for (int k = 0; k < K; ++k) at.set(to[k], flushed(at(from[k]) + sign * result[k]));
    }
};

/// The largest residual, source, and term whose rounding is in the residual.
template <class Real, int K> struct Measure {
    using Lane = Real;
    Operator<Real, K> left;
    Fields<Real, K> source;

    template <int N> VIVACE_INLINE Terms<Batch<Real, N>, 0, 3> operator()(const Voxels<Real, N>& at) const {
        const auto [value, result, diagonal] = left(at);
        Terms<Batch<Real, N>, 0, 3> terms{{}, {0, K == 1 ? abs(at(source[0])) : 0, 0}};
        for (int k = 0; k < K; ++k) {
            terms.highs[0] += abs(at(source[k]) - result[k]);
            terms.highs[2] += (K - 1 + diagonal[k]) * abs(value[K - 1 - k]);
        }
        return terms;
    }
};

/// What the parent has changed by.
template <class Real> struct CorrectionRule {
    using Lane = Real;
    static constexpr int width = 1;
    Bundle<const Real> now, before;

    VIVACE_INLINE std::array<Real, 1> operator()(const Patch& patch, const Int3& p, int k) const {
        const int parent = patch.from.index({p[0] >> 1, p[1] >> 1, p[2] >> 1});
        return {now[k][parent] - before[k][parent]};
    }
};

/// A PhaseProblem has no source in its first equation, as a residual r does. So it is solved for change - r, from -r.
template <class Real> struct MoveFirstSource {
    using Lane = Real;
    View<const Real> first;
    View<Real> second, change;
    Real stabilizer, stiffness_over_spacing_squared;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        Batch<Real, N> curvature = 0;
        VIVACE_UNROLL
        for (int face = 0; face < 6; ++face) {
            if (!at.is_flat(face / 2)) curvature += at(first, face / 2, 2 * (face % 2) - 1) - at(first);
        }
        at.set(second, at(second) + stabilizer * at(first) - stiffness_over_spacing_squared * curvature);
        at.set(change, -at(first));
    }
};

}  // namespace vivace::fas
