#pragma once

// The tissue flows by Darcy's law, to make room for what grows:
//
//     u = k (f - grad p),    div u = S,    f = (gamma_T/eps_T) mu_T grad T + (gamma_E/eps_E) mu_E grad E.
//
// u is in mm/day, the mobility k in mm^2/day, the sum S of the sources in 1/day, and the pressure p in the energy's
// arbitrary unit. f is the surface tension of a diffuse edge. The form is that of the mixture models of Wise,
// Lowengrub, Frieboes and Cristini (2008). Velocities lie on faces and pressures in voxels.

#include "vivace/models/tumor/equations/sources.hpp"

namespace vivace::tumor {

/// The flow on a voxel's low face along an axis. It is found where it is needed, from as many bytes as it would take.
template <class Real> struct Darcy {
    TissueView<Real> tissue;
    Input<Real> tumor_potential, matrix_potential, pressure;
    Real tumor_weight, matrix_weight;  ///< tension / (2 x width)
    Real mobility;
    Walls open;  ///< the ghosts beyond these hold the walls' own pressure
    Spacing<Real> spacing;

    /// The force f of surface tension, times the spacing. It uses the potentials that the last relaxation solved for:
    /// potentials evaluated afresh would start a ripple of the grid's scale along the interface.
    template <int N> VIVACE_INLINE Batch<Real, N> tension(const Voxels<Real, N>& at, int axis) const {
        const Voxels<Real, N> below = at.shifted(axis, -1);
        return tumor_weight * (at(tumor_potential) + below(tumor_potential)) *
                   (tissue(at).tumor() - tissue(below).tumor()) +
               matrix_weight * (at(matrix_potential) + below(matrix_potential)) *
                   (at(tissue.matrix) - below(tissue.matrix));
    }

    template <int N> VIVACE_INLINE Batch<Real, N> operator()(const Voxels<Real, N>& at, int axis) const {
        const auto drop = at.shifted(axis, -1)(pressure) - at(pressure);
        const auto on_wall = [&](int side) { return open[axis][side] ? 2 * drop : 0; };  // half a voxel away
        auto drive = at.where(axis, 0, on_wall(0), tension(at, axis) + drop);
        drive = at.where(axis, at.last(axis) + 1, on_wall(1), drive);
        return mobility * spacing.inverse(at) * drive;
    }
};

namespace source_totals {
enum Sum { of_tumor, of_matrix, sums };
enum High { fastest_rate, largest_source, highs };
}  // namespace source_totals

/// The right side of -k lap p = S - k div f.
template <class Real> struct PressureSource {
    using Lane = Real;
    static constexpr int count = 1;
    Darcy<Real> flow;
    Sources<Real> sources;
    View<Real> source;

    template <int N>
    VIVACE_INLINE std::array<Batch<Real, N>, count> through(const Voxels<Real, N>& at, int axis, int face) const {
        const Voxels<Real, N> above = at.shifted(axis, face);
        const Real inward = (face == 0 ? flow.mobility : -flow.mobility) * flow.spacing.inverse(at);
        return {between_voxels(above, axis, inward * flow.tension(above, axis))};
    }
    template <int N>
    VIVACE_INLINE Terms<Batch<Real, N>, source_totals::sums, source_totals::highs> finish(
        const Voxels<Real, N>& at, const std::array<Batch<Real, N>, count>& tension_inflow) const {
        const auto rate = sources(at);
        const auto all = rate.tumor() + rate.matrix + tension_inflow[0];
        at.set(source, all);
        return {{rate.tumor(), rate.matrix}, {rate.fastest, abs(all)}};
    }
};

/// The rate at which the tumor leaves through the walls, and the highest at which a voxel loses its content.
template <class Real> struct Outflow {
    using Lane = Real;
    Darcy<Real> flow;

    template <int N> VIVACE_INLINE Terms<Batch<Real, N>, 1, 1> operator()(const Voxels<Real, N>& at) const {
        Batch<Real, N> through_walls = 0;
        Batch<Real, N> out = 0;
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (at.is_flat(axis)) continue;
            const auto low = flow(at, axis);
            const auto high = flow(at.shifted(axis, 1), axis);
            through_walls += at.where(axis, at.last(axis), high, 0) - at.where(axis, 0, low, 0);
            out += positive(high) + positive(-low);
        }
        const Real over_spacing = flow.spacing.inverse(at);
        return {{over_spacing * through_walls * flow.tissue(at).tumor()}, {over_spacing * out}};
    }
};

/// A forward Euler step of dX/dt + div(X u) = S_X for the four phases X, by finite volumes with the face values of
/// muscl_van_leer(). The two scalings that keep the phases' sum at 1 are ours.
template <class Real> struct Transport {
    using Lane = Real;
    static constexpr int count = 4;
    template <int N> using Phases = std::array<Batch<Real, N>, count>;
    Darcy<Real> flow;
    Sources<Real> sources;
    Real step;
    Fractions<View<Real>> next;

    template <int N> VIVACE_INLINE Phases<N> phases(const Voxels<Real, N>& at, int axis = 0, int by = 0) const {
        const auto solid = flow.tissue(at, axis, by);
        return {solid.viable, solid.dead, solid.matrix, solid.host()};
    }

    template <int N> VIVACE_INLINE Phases<N> through(const Voxels<Real, N>& at, int axis, int face) const {
        const auto speed = flow(at.shifted(axis, face), axis);
        const std::array row{phases(at, axis, face - 2), phases(at, axis, face - 1), phases(at, axis, face),
                             phases(at, axis, face + 1)};
        Phases<N> crossing;
        VIVACE_UNROLL
        for (int p = 0; p < count; ++p)
            crossing[p] = muscl_van_leer(speed > 0, row[0][p], row[1][p], row[2][p], row[3][p]);
        // The limited values are scaled to add up to 1, so that together they carry the flow's whole volume.
        const auto inflow =
            (face == 0 ? speed : -speed) * reciprocal(crossing[0] + crossing[1] + crossing[2] + crossing[3]);
        VIVACE_UNROLL
        for (int p = 0; p < count; ++p) crossing[p] *= inflow;
        return crossing;
    }

    template <int N> VIVACE_INLINE void finish(const Voxels<Real, N>& at, const Phases<N>& inflow) const {
        const auto rate = sources(at);
        const Phases<N> here = phases(at);
        const Phases<N> change{step * (inflow[0] + rate.viable), step * (inflow[1] + rate.dead),
                               step * (inflow[2] + rate.matrix), step * inflow[3]};
        // What the pressure solve left over is shared out, in a form that leaves a resting voxel's bits alone.
        const auto excess = change[0] + change[1] + change[2] + change[3];
        const auto scale = reciprocal(1 + excess);
        const auto updated = [&](int p) { return flushed(here[p] + (change[p] - excess * here[p]) * scale); };
        at.set(next.viable, updated(0));
        at.set(next.dead, updated(1));
        at.set(next.matrix, updated(2));
    }
};

}  // namespace vivace::tumor
