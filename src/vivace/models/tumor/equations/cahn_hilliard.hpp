#pragma once

// The Cahn-Hilliard part of a step: the tumor T, and then the matrix E, change places with host cells down the gradient
// of their potential, which is the variation of the free energy (Cahn and Hilliard 1958):
//
//     dT/dt = div(M T g grad mu_T),    dE/dt = div(M_E E grad mu_E),    M in mm^2/day.
//
// Eyre's linear convex splitting (Eyre 1998) makes each a linear problem that is stable for any step. For the change d
// of a phase with the mobility m, the width eps (mm) and the stabilizing constant S, it is
//
//     d = dt div(m grad mu),    mu = mu_old + (S - eps^2 lap) d.
//
// The phase is then updated from the fluxes of that mu, under the limiter of flux-corrected transport (Zalesak 1979).
// So mass and bounds hold however roughly the problem was solved. That use of the limiter, and the factor g, are ours.

#include "vivace/models/tumor/equations/tissue.hpp"

namespace vivace::tumor {

enum class Phase { tumor, matrix };

template <class V> VIVACE_INLINE V share_of(Phase phase, const Fractions<V>& solid) {
    return phase == Phase::tumor ? solid.tumor() : solid.matrix;
}

/// The factor g of the tumor's mobility, which is our own. A curved edge lifts the tumor's fraction in the host
/// (Gibbs-Thomson), and a trace that could move would carry a small tumor away. So g is 1 in the tumor and wherever
/// T falls as steeply as an edge's tail, and 0 in a flat trace. `steepness` is |grad T|/T times the tail's length.
template <class V> VIVACE_INLINE V mobile_share(const V& share, const V& steepness) {
    return smoothstep(max((share - 0.1) * 5, (steepness - 0.7) * (1 / 0.3)));
}

/// The variation of the free energy with a phase. H is the host, A the well's depth, and W the elastic energy:
///
///     mu_T = 2 A T H (H - T) - eps_T^2 lap T - eps_TE^2 lap E
///     mu_E = B (E - e0) - 2 A T^2 H + dW/dE - eps_E^2 lap E - eps_TE^2 lap T
template <class Real> struct Potential {
    using Lane = Real;
    Interface interface;
    Matrix matrix;
    Phase phase;
    TissueView<Real> tissue;
    Sampler<Real> sample;
    Input<Real> elastic;  ///< null without elasticity
    Spacing<Real> spacing;
    Real tail_length;  ///< over which an edge's tail falls by a factor e
    View<Real> potential;
    View<Real> mobile;  ///< for T g; it may be null

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        using V = Batch<Real, N>;
        const Fractions<V> here = tissue(at);
        V tumor_curvature = 0;
        V matrix_curvature = 0;
        V squared_rise = 0;  // relative to the tumor's fraction, which keeps it clear of denormal numbers
        const V over_tumor = mobile.data() != nullptr ? reciprocal(max(here.tumor(), V(1e-15))) : 0;
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (at.is_flat(axis)) continue;
            const Fractions<V> below = tissue(at, axis, -1);
            const Fractions<V> above = tissue(at, axis, 1);
            tumor_curvature += (below.tumor() - here.tumor()) + (above.tumor() - here.tumor());
            matrix_curvature += (below.matrix - here.matrix) + (above.matrix - here.matrix);
            squared_rise += square((above.tumor() - below.tumor()) * over_tumor);
        }
        if (mobile.data() != nullptr) {
            const V steepness = Real(0.5) * tail_length * spacing.inverse(at) * sqrt(squared_rise);
            at.set(mobile, here.tumor() * mobile_share(here.tumor() * reciprocal(here.cells()), steepness));
        }
        const V well = 2 * V(interface.well_depth) * here.tumor() * here.host();
        const Real over_spacing_squared = square(spacing.inverse(at));
        const V cross = square(V(interface.cross_width));
        if (phase == Phase::tumor) {
            const V gradient = square(V(interface.tumor_width)) * tumor_curvature + cross * matrix_curvature;
            at.set(potential, flushed(well * (here.host() - here.tumor()) - over_spacing_squared * gradient));
        } else {
            const V gradient = square(V(interface.matrix_width)) * matrix_curvature + cross * tumor_curvature;
            const V bulk = matrix.restoring * (here.matrix - matrix.rest_fraction) - well * here.tumor();
            at.set(potential,
                   bulk + (elastic.data() != nullptr ? sample(at, elastic) : V(0)) - over_spacing_squared * gradient);
        }
    }
};

/// The step times the mobility of a phase, on a face.
template <class Real> struct Mobility {
    using Lane = Real;
    Input<Real> mobile;  ///< T g, or E
    Real half_step_mobility;

    template <int N> VIVACE_INLINE Batch<Real, N> operator()(const Voxels<Real, N>& at, int axis) const {
        return between_voxels(at, axis, half_step_mobility * positive(at(mobile) + at.shifted(axis, -1)(mobile)));
    }
};

/// What a phase would bring into a voxel in this step, through its low (0) or high (1) face.
template <class Real> struct CahnHilliardFlux {
    Phase phase;
    TissueView<Real> tissue;
    Components<const Real> mobility;
    Input<Real> potential;
    Spacing<Real> spacing;

    template <int N> VIVACE_INLINE Batch<Real, N> operator()(const Voxels<Real, N>& at, int axis, int face) const {
        const auto rise = at(potential, axis, 2 * face - 1) - at(potential);
        return spacing.inverse(at) * at.shifted(axis, face)(mobility[axis]) * rise;
    }
};

/// part/whole, or 1 if that is less. Both operands stay ordinary numbers: a GPU divides zero on a slow path.
template <class V> VIVACE_INLINE V up_to_one(const V& part, const V& whole) {
    const auto between = (part > 0) & (part < whole);
    return select(part > 0, select(between, part, V(1)) / select(between, whole, V(1)), V(0));
}

/// Zalesak's ratios R- and R+: the shares of its outgoing and incoming fluxes that leave a voxel's phase, and its host
/// cells, at 0 or above.
template <class Real> struct FluxLimiterRatios {
    using Lane = Real;
    static constexpr int count = 2;
    CahnHilliardFlux<Real> unlimited;
    View<Real> outflow_ratio, inflow_ratio;

    template <int N>
    VIVACE_INLINE std::array<Batch<Real, N>, count> through(const Voxels<Real, N>& at, int axis, int face) const {
        const auto gain = unlimited(at, axis, face);
        return {positive(-gain), positive(gain)};
    }
    template <int N>
    VIVACE_INLINE void finish(const Voxels<Real, N>& at, const std::array<Batch<Real, N>, count>& out_and_in) const {
        const auto solid = unlimited.tissue(at);
        at.set(outflow_ratio, up_to_one(share_of(unlimited.phase, solid), out_and_in[0]));
        at.set(inflow_ratio, up_to_one(solid.host(), out_and_in[1]));
    }
};

/// Applies each face's flux, times the lesser of the donor's R- and the receiver's R+. The tumor leaves a voxel with
/// that voxel's share of dead cells.
template <class Real> struct LimitedFluxUpdate {
    using Lane = Real;
    static constexpr int count = 2;
    CahnHilliardFlux<Real> unlimited;
    Input<Real> outflow_ratio, inflow_ratio;
    View<Real> next_living, next_dead;  ///< the matrix has no dead part

    template <int N>
    VIVACE_INLINE std::array<Batch<Real, N>, count> through(const Voxels<Real, N>& at, int axis, int face) const {
        using V = Batch<Real, N>;
        const int side = 2 * face - 1;
        const V flux = unlimited(at, axis, face);
        const auto of_donor = [&](Input<Real> field) { return select(flux > 0, at(field, axis, side), at(field)); };
        const V gain =
            flux * min(of_donor(outflow_ratio), select(flux > 0, at(inflow_ratio), at(inflow_ratio, axis, side)));
        if (unlimited.phase == Phase::matrix) return {gain, 0};
        const V dead = of_donor(unlimited.tissue.dead);
        return {gain, gain * up_to_one(dead, of_donor(unlimited.tissue.viable) + dead)};
    }
    template <int N>
    VIVACE_INLINE void finish(const Voxels<Real, N>& at, const std::array<Batch<Real, N>, count>& all_and_dead) const {
        const TissueView<Real>& tissue = unlimited.tissue;
        const auto& [all, dead] = all_and_dead;
        if (unlimited.phase == Phase::matrix) return at.set(next_living, flushed(at(tissue.matrix) + all));
        at.set(next_living, flushed(at(tissue.viable) + (all - dead)));
        at.set(next_dead, flushed(at(tissue.dead) + dead));
    }
};

}  // namespace vivace::tumor
