#pragma once

// The multigrid's arithmetic at one voxel. Every way of walking a grid calls this, and so gives the same bits.

#include "vivace/numerics/grid/resample.hpp"

namespace vivace::multigrid {

/// The weights of a voxel's two neighbors along one axis: 1/(distance x width). The last voxel may be narrow.
template <class Real> struct Couplings {
    Real regular, first_low, before_last_high, last_low, last_high;

    /// `where(coordinate, there, elsewhere)` picks by the voxel's place.
    template <class Where> VIVACE_INLINE auto of(int last, const Where& where) const {
        return std::array{where(0, first_low, where(last, last_low, regular)),
                          where(last, last_high, where(last - 1, before_last_high, regular))};
    }
};

/// A voxel and its neighbors, low and high along each axis, for K unknowns.
template <class V, int K> struct Stencil {
    using Values = std::array<V, K>;
    using Sides = std::array<std::array<V, 2>, 3>;

    int dimensions;
    bool absorbs;
    Values value, source;
    std::array<Sides, K> neighbor;
    Sides coupling, face;
    V absorption;
};

/// One level's equations for K unknowns: a ScalarProblem, or a PhaseProblem.
template <class Real, int K> struct Equations {
    Children<Real> voxels;  ///< this level, as the next coarser one sees it
    std::array<Couplings<Real>, 3> couplings;
    std::array<View<Real>, K> unknown;
    std::array<View<const Real>, K> source;
    std::array<View<const Real>, 3> faces;
    View<const Real> absorption;
    Real wall_value, stabilizer, stiffness, overrelaxation;

    template <class V> struct Balance { std::array<V, K> residual, diagonal; };

    template <int N> VIVACE_INLINE Stencil<Batch<Real, N>, K> stencil(const Voxels<Real, N>& at) const {
        using V = Batch<Real, N>;
        const auto or_else = [](const Voxels<Real, N>& there, View<const Real> field, int otherwise) {
            return field.data() != nullptr ? there(field) : V(otherwise);
        };
        Stencil<V, K> s;
        s.dimensions = at.is_flat(1) ? 1 : at.is_flat(2) ? 2 : 3;
        s.absorbs = absorption.data() != nullptr;
        s.absorption = or_else(at, absorption, 0);
        VIVACE_UNROLL
        for (int k = 0; k < K; ++k) s.value[k] = at(unknown[k]), s.source[k] = or_else(at, source[k], 0);
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            s.coupling[axis] = couplings[axis].of(at.last(axis), [&](int place, const V& there, const V& elsewhere) {
                return at.where(axis, place, there, elsewhere);
            });
            VIVACE_UNROLL
            for (int side = 0; side < 2; ++side) {
                s.face[axis][side] = or_else(at.shifted(axis, side), faces[axis], 1);
                VIVACE_UNROLL
                for (int k = 0; k < K; ++k) {
                    s.neighbor[k][axis][side] = at.beside(unknown[k], axis, 2 * side - 1, wall_value);
                }
            }
        }
        return s;
    }

    /// Residuals are sums of differences, which keeps single precision useful on fine grids.
    template <class V> VIVACE_INLINE Balance<V> balance(const Stencil<V, K>& s) const {
        V inflow = s.source[0];
        V conductance;
        [[maybe_unused]] V curvature;
        [[maybe_unused]] V couplings_sum;
        VIVACE_UNROLL
        for (int face = 0; face < 6; ++face) {
            const int axis = face / 2;
            const int side = face % 2;
            if (axis > 0 && axis >= s.dimensions) continue;
            const V coupling = s.coupling[axis][side];
            const V weight = coupling * s.face[axis][side];
            inflow = multiply_add(weight, s.neighbor[K - 1][axis][side] - s.value[K - 1], inflow);
            conductance = face == 0 ? weight : conductance + weight;
            if constexpr (K == 2) {
                const V difference = s.neighbor[0][axis][side] - s.value[0];
                curvature = face == 0 ? coupling * difference : multiply_add(coupling, difference, curvature);
                couplings_sum = face == 0 ? coupling : couplings_sum + coupling;
            }
        }
        if constexpr (K == 2) {
            const V bulk = multiply_add(V(stabilizer), s.value[0], s.source[1] - s.value[1]);
            return {{inflow - s.value[0], multiply_add(V(-stiffness), curvature, bulk)},
                    {conductance, multiply_add(V(stiffness), couplings_sum, V(stabilizer))}};
        } else {
            if (!s.absorbs) return {{inflow}, {conductance}};
            return {{multiply_add(-s.absorption, s.value[0], inflow)}, {conductance + s.absorption}};
        }
    }

    /// The voxel's values after a Gauss-Seidel step.
    template <class V> VIVACE_INLINE std::array<V, K> relaxed(const Stencil<V, K>& s) const {
        const auto [residual, diagonal] = balance(s);
        if constexpr (K == 1) {
            const V step = select(diagonal[0] > 1e-30, overrelaxation * reciprocal(diagonal[0]), V(0));
            return {flushed(multiply_add(step, residual[0], s.value[0]))};
        } else {
            // The determinant is at least 1, so zero mobility needs no floor.
            const V change = multiply_add(-diagonal[0], residual[1], residual[0]) *
                             reciprocal(multiply_add(diagonal[0], diagonal[1], V(1)));
            return {flushed(s.value[0] + change), flushed(s.value[1] + multiply_add(diagonal[1], change, residual[1]))};
        }
    }
};

}  // namespace vivace::multigrid
