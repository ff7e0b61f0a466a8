#pragma once

// The tissue flows by Darcy's law, u = k (f - grad p), to make room for what grows: div u = the sum of the sources.
// Speeds lie on each voxel's low faces.

#include "vivace/models/tumor/tissue.hpp"

namespace vivace::tumor {

/// The force f of surface tension. It uses the potentials that the last relaxation solved for: potentials evaluated
/// afresh would start a ripple of the grid's scale along the interface.
template <class Real> struct SurfaceForce {
    TissueView<Real> tissue;
    Input<Real> tumor_potential, matrix_potential;
    Real tumor_weight, matrix_weight;  ///< tension / (2 x width x spacing)

    /// On the low (-1) or high (+1) face; zero on a wall.
    template <int N> VIVACE_INLINE Batch<Real, N> operator()(const Voxels<Real, N>& at, int axis, int side) const {
        const auto here = tissue(at);
        const auto there = tissue(at, axis, side);
        return side * (tumor_weight * (at(tumor_potential) + at(tumor_potential, axis, side)) *
                           (there.tumor() - here.tumor()) +
                       matrix_weight * (at(matrix_potential) + at(matrix_potential, axis, side)) *
                           (there.matrix - here.matrix));
    }
};

template <class Real> struct PressureSource {
    using Lane = Real;
    SurfaceForce<Real> force;
    Fractions<Input<Real>> rates;
    Real mobility_over_spacing;
    View<Real> source;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        Batch<Real, N> divergence = 0;
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (!at.is_flat(axis)) divergence += force(at, axis, 1) - force(at, axis, -1);
        }
        at.set(source, at(rates.viable) + at(rates.dead) + at(rates.matrix) - mobility_over_spacing * divergence);
    }
};

/// Runs on the faces. The pressure is zero on an open wall.
template <class Real> struct Velocity {
    using Lane = Real;
    SurfaceForce<Real> force;
    Input<Real> pressure;
    Walls open;
    Real mobility, over_spacing;
    std::array<View<Real>, 3> velocity;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        using V = Batch<Real, N>;
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (at.is_flat(axis)) continue;
            const V above = at(pressure);
            const V below = at.shifted(axis, -1)(pressure);
            V drive = force(at, axis, -1) - (above - below) * over_spacing;
            drive = at.where(axis, 0, open[axis][0] ? -2 * over_spacing * above : V(0), drive);
            drive = at.where(axis, at.last(axis) + 1, open[axis][1] ? 2 * over_spacing * below : V(0), drive);
            at.set(velocity[axis], mobility * drive);
        }
    }
};

/// One step of transport and growth.
template <class Real> struct Transport {
    using Lane = Real;
    TissueView<Real> tissue;
    Fractions<Input<Real>> rates;
    std::array<Input<Real>, 3> velocity;
    Real step, step_over_spacing;
    Fractions<View<Real>> next;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        using V = Batch<Real, N>;
        using Phases = std::array<V, 4>;
        const auto phases = [&](int axis, int by) {
            const Fractions<V> solid = tissue(at, axis, by);
            return Phases{solid.viable, solid.dead, solid.matrix, solid.host()};
        };
        const Phases here = phases(0, 0);
        Phases change{step * at(rates.viable), step * at(rates.dead), step * at(rates.matrix), 0};
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (at.is_flat(axis)) continue;
            const std::array<Phases, 5> row{phases(axis, -2), phases(axis, -1), here, phases(axis, 1), phases(axis, 2)};
            VIVACE_UNROLL
            for (int face = 0; face < 2; ++face) {
                const V speed = at.shifted(axis, face)(velocity[axis]);
                Phases crossing;
                VIVACE_UNROLL
                for (int p = 0; p < 4; ++p) {
                    crossing[p] =
                        carried(speed > 0, row[face][p], row[face + 1][p], row[face + 2][p], row[face + 3][p]);
                }
                // The limited values are scaled to add up to 1, so that together they carry the flow's whole volume.
                const V inflow = (face == 0 ? step_over_spacing : -step_over_spacing) * speed /
                                 (crossing[0] + crossing[1] + crossing[2] + crossing[3]);
                VIVACE_UNROLL
                for (int p = 0; p < 4; ++p) change[p] += inflow * crossing[p];
            }
        }
        // What the pressure solve left over is shared out, in a form that leaves a resting voxel's bits alone.
        const V excess = change[0] + change[1] + change[2] + change[3];
        const V scale = 1 / (1 + excess);
        const auto updated = [&](int p) { return flushed(here[p] + (change[p] - excess * here[p]) * scale); };
        at.set(next.viable, updated(0));
        at.set(next.dead, updated(1));
        at.set(next.matrix, updated(2));
    }
};

/// The tumor's rate of growth, less what leaves through the walls.
template <class Real> struct TumorGain {
    using Lane = Real;
    TissueView<Real> tissue;
    Fractions<Input<Real>> rates;
    std::array<Input<Real>, 3> velocity;
    Real over_spacing;

    template <int N> VIVACE_INLINE Terms<Batch<Real, N>, 1, 0> operator()(const Voxels<Real, N>& at) const {
        Batch<Real, N> outflow = 0;
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (at.is_flat(axis)) continue;
            outflow += at.where(axis, at.last(axis), at.shifted(axis, 1)(velocity[axis]), 0) -
                       at.where(axis, 0, at(velocity[axis]), 0);
        }
        return {{at(rates.viable) + at(rates.dead) - over_spacing * outflow * tissue(at).tumor()}, {}};
    }
};

}  // namespace vivace::tumor
