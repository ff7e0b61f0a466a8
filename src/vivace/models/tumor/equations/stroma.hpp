#pragma once

// Vessels, myofibroblasts and T cells are densities X, with 1 as the normal one. They are carried along, climb a
// signal's gradient as in the model of Keller and Segel (1971), diffuse, and come and go:
//
//     dX/dt + div(X (u + chi grad signal)) = D lap X + P - R X,    chi and D in mm^2/day, P and R in 1/day.
//
// The forms of P and R are ours.

#include "vivace/models/tumor/equations/flow.hpp"

namespace vivace::tumor {

/// The velocity of one density, on a face.
template <class Real> struct StromaVelocity {
    using Lane = Real;
    Darcy<Real> flow;
    Input<Real> signal;
    Real chemotaxis;

    template <int N> VIVACE_INLINE Batch<Real, N> operator()(const Voxels<Real, N>& at, int axis) const {
        const auto rise = between_voxels(at, axis, at(signal) - at.shifted(axis, -1)(signal));
        return flow(at, axis) + chemotaxis * flow.spacing.inverse(at) * rise;
    }
};

/// The highest rate at which a drift empties a voxel.
template <class Real> struct MaxOutflowRate {
    using Lane = Real;
    Components<const Real> drift;
    Spacing<Real> spacing;

    template <int N> VIVACE_INLINE Terms<Batch<Real, N>, 0, 1> operator()(const Voxels<Real, N>& at) const {
        Batch<Real, N> out = 0;
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (!at.is_flat(axis)) out += positive(at.shifted(axis, 1)(drift[axis])) + positive(-at(drift[axis]));
        }
        return {{}, {spacing.inverse(at) * out}};
    }
};

/// The production P and the removal rate R, from the state at the start of the step. Each kind heeds one signal.
template <class Real> struct Turnover {
    TissueView<Real> tissue;
    Sampler<Real> sample;
    Input<Real> density, pressure, signal;
    Real half_effect, sprouting, over_capacity, renewal, activation, recruitment;
    Real crushing, crush_pressure, dead_loss, decay;

    template <int N> VIVACE_INLINE std::array<Batch<Real, N>, 2> operator()(const Voxels<Real, N>& at) const {
        using V = Batch<Real, N>;
        const Fractions<V> diffuse = tissue(at);
        const Fractions<V> solid = sharpened(diffuse, sharpening(diffuse));
        const V level = positive(sample(at, signal));
        V production = (renewal + activation * level) * solid.host();
        V removal = production + dead_loss * solid.dead + decay;
        if (sprouting != 0) {
            const V sprouts = sprouting * level * reciprocal(level + half_effect) * at(density);
            production += sprouts;
            removal += sprouts * over_capacity;
        }
        if (crushing != 0) {
            const V load = positive(at(pressure));
            removal += crushing * solid.tumor() * load * reciprocal(load + crush_pressure);
        }
        if (recruitment != 0) production += recruitment * at(tissue.blood) * level;
        return {production, removal};
    }
};

/// One substep by finite volumes, with the face values of muscl_van_leer(). It is explicit but for the removal, so that
/// the density stays positive: X' = (X + dt (inflow + P))/(1 + dt R).
template <class Real> struct StromaSubstep {
    using Lane = Real;
    static constexpr int count = 1;
    Turnover<Real> turnover;
    Components<const Real> drift;
    Input<Real> density;
    Real step, diffusivity;
    Spacing<Real> spacing;
    View<Real> next;

    template <int N>
    VIVACE_INLINE std::array<Batch<Real, N>, count> through(const Voxels<Real, N>& at, int axis, int face) const {
        const auto speed = at.shifted(axis, face)(drift[axis]);
        const auto below = at(density, axis, face - 1);
        const auto above = at(density, axis, face);
        const auto flux =
            speed * muscl_van_leer(speed > 0, at(density, axis, face - 2), below, above, at(density, axis, face + 1)) -
            diffusivity * spacing.inverse(at) * (above - below);
        return {face == 0 ? flux : -flux};
    }
    template <int N>
    VIVACE_INLINE void finish(const Voxels<Real, N>& at, const std::array<Batch<Real, N>, count>& inflow) const {
        const auto [production, removal] = turnover(at);
        const auto change = step * (inflow[0] + production - removal * at(density)) * reciprocal(1 + step * removal);
        at.set(next, flushed(at(density) + change));
    }
};

}  // namespace vivace::tumor
