#pragma once

// Vessels, myofibroblasts and T cells: dX/dt + div(X (u + chi grad signal)) = D lap X + P - R X.

#include "vivace/models/tumor/tissue.hpp"

namespace vivace::tumor {

/// The velocity of one density.
template <class Real> struct Drift {
    std::array<Input<Real>, 3> velocity;
    Input<Real> signal;
    Real chemotaxis_over_spacing;

    /// On the low (0) or high (1) face.
    template <int N> VIVACE_INLINE Batch<Real, N> operator()(const Voxels<Real, N>& at, int axis, int face) const {
        const auto flow = at.shifted(axis, face)(velocity[axis]);
        if (signal.data() == nullptr) return flow;
        return flow + chemotaxis_over_spacing * (at(signal, axis, face) - at(signal, axis, face - 1));
    }
};

/// For each drift, the highest sum of a voxel's outgoing speeds.
template <class Real> struct Outflows {
    using Lane = Real;
    static constexpr int count = 5;
    std::array<Drift<Real>, count> drifts;

    template <int N> VIVACE_INLINE Terms<Batch<Real, N>, 0, count> operator()(const Voxels<Real, N>& at) const {
        Terms<Batch<Real, N>, 0, count> terms;
        VIVACE_UNROLL
        for (int i = 0; i < count; ++i) {
            terms.highs[i] = 0;
            VIVACE_UNROLL
            for (int axis = 0; axis < 3; ++axis) {
                if (!at.is_flat(axis))
                    terms.highs[i] += positive(drifts[i](at, axis, 1)) + positive(-drifts[i](at, axis, 0));
            }
        }
        return terms;
    }
};

/// The production P and the removal rate R.
template <class Real> struct Turnover {
    using Lane = Real;
    Stroma kind;
    double half_effect;
    TissueView<Real> tissue;
    Input<Real> density, pressure, angiogenic_factor, growth_factor;
    View<Real> production, removal;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        using V = Batch<Real, N>;
        const Fractions<V> solid = tissue(at);
        const V signal = positive(at(growth_factor));
        const V sprouting = kind.sprouting * saturating(at(angiogenic_factor), half_effect) * at(density);
        const V from_host = (kind.renewal + kind.activation * signal) * solid.host();
        const V crushing = kind.crushing * solid.tumor() * saturating(at(pressure), kind.crush_pressure);
        at.set(production, sprouting + from_host + kind.recruitment * at(tissue.blood) * signal);
        at.set(removal, sprouting / kind.capacity + from_host + crushing + kind.dead_loss * solid.dead + kind.decay);
    }
};

/// One substep: explicit but for the removal, so that the density stays positive.
template <class Real> struct Migrate {
    using Lane = Real;
    Drift<Real> drift;
    Input<Real> density, production, removal;
    Real step, over_spacing, diffusivity_over_spacing;
    View<Real> next;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        using V = Batch<Real, N>;
        V inflow = 0;
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (at.is_flat(axis)) continue;
            const auto flux = [&](int face) {
                const V speed = drift(at, axis, face);
                const V below = at(density, axis, face - 1);
                const V above = at(density, axis, face);
                return speed *
                           carried(speed > 0, at(density, axis, face - 2), below, above, at(density, axis, face + 1)) -
                       diffusivity_over_spacing * (above - below);
            };
            inflow += flux(0) - flux(1);
        }
        at.set(next,
               flushed((at(density) + step * (over_spacing * inflow + at(production))) / (1 + step * at(removal))));
    }
};

}  // namespace vivace::tumor
