#pragma once

// The Cahn-Hilliard part of a step: the tumor, and then the matrix, trade places with host cells down the gradient
// of their potential. Convex splitting makes each a linear problem that is stable for any step. The fractions are
// then updated from limited fluxes, so mass and bounds hold however roughly that problem was solved.

#include "vivace/models/tumor/tissue.hpp"

namespace vivace::tumor {

enum class Phase { tumor, matrix };

template <class V> VIVACE_INLINE V share_of(Phase phase, const Fractions<V>& solid) {
    return phase == Phase::tumor ? solid.tumor() : solid.matrix;
}

/// The variation of the free energy with a phase.
template <class Real> struct Potential {
    using Lane = Real;
    Interface interface;
    Matrix matrix;
    Phase phase;
    TissueView<Real> tissue;
    Sampler<Real> sample;
    Input<Real> elastic;  ///< null without elasticity
    Spacing<Real> spacing;
    View<Real> potential;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        using V = Batch<Real, N>;
        const Fractions<V> here = tissue(at);
        V tumor_curvature = 0;
        V matrix_curvature = 0;
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (at.is_flat(axis)) continue;
            const Fractions<V> below = tissue(at, axis, -1);
            const Fractions<V> above = tissue(at, axis, 1);
            tumor_curvature += (below.tumor() - here.tumor()) + (above.tumor() - here.tumor());
            matrix_curvature += (below.matrix - here.matrix) + (above.matrix - here.matrix);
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
    Phase phase;
    TissueView<Real> tissue;
    Real half_step_mobility;

    template <int N> VIVACE_INLINE Batch<Real, N> operator()(const Voxels<Real, N>& at, int axis) const {
        const auto share = [&](const Voxels<Real, N>& there) {
            return phase == Phase::tumor ? there(tissue.viable) + there(tissue.dead) : there(tissue.matrix);
        };
        return between_voxels(at, axis, half_step_mobility * positive(share(at) + share(at.shifted(axis, -1))));
    }
};

/// What a phase would bring into a voxel in this step, through its low (0) or high (1) face.
template <class Real> struct Attraction {
    Mobility<Real> mobility;
    Input<Real> potential;
    Spacing<Real> spacing;

    template <int N> VIVACE_INLINE Batch<Real, N> operator()(const Voxels<Real, N>& at, int axis, int face) const {
        const auto rise = at(potential, axis, 2 * face - 1) - at(potential);
        return spacing.inverse(at) * mobility(at.shifted(axis, face), axis) * rise;
    }
};

/// part/whole, or 1 if that is less. Both operands stay ordinary numbers: a GPU divides zero on a slow path.
template <class V> VIVACE_INLINE V up_to_one(const V& part, const V& whole) {
    const auto between = (part > 0) & (part < whole);
    return select(part > 0, select(between, part, V(1)) / select(between, whole, V(1)), V(0));
}

/// The shares of its outgoing and incoming fluxes that a voxel can afford, in the phase and in host cells.
template <class Real> struct Allowances {
    using Lane = Real;
    static constexpr int count = 2;
    Attraction<Real> wanted;
    View<Real> give, take;

    template <int N>
    VIVACE_INLINE std::array<Batch<Real, N>, count> through(const Voxels<Real, N>& at, int axis, int face) const {
        const auto gain = wanted(at, axis, face);
        return {positive(-gain), positive(gain)};
    }
    template <int N>
    VIVACE_INLINE void finish(const Voxels<Real, N>& at, const std::array<Batch<Real, N>, count>& out_and_in) const {
        const auto solid = wanted.mobility.tissue(at);
        at.set(give, up_to_one(share_of(wanted.mobility.phase, solid), out_and_in[0]));
        at.set(take, up_to_one(solid.host(), out_and_in[1]));
    }
};

/// Moves what is allowed. The tumor leaves a voxel with that voxel's share of dead cells.
template <class Real> struct Trade {
    using Lane = Real;
    static constexpr int count = 2;
    Attraction<Real> wanted;
    Input<Real> give, take;
    View<Real> next_living, next_dead;  ///< the matrix has no dead part

    template <int N>
    VIVACE_INLINE std::array<Batch<Real, N>, count> through(const Voxels<Real, N>& at, int axis, int face) const {
        using V = Batch<Real, N>;
        const int side = 2 * face - 1;
        const V pull = wanted(at, axis, face);
        const auto of_donor = [&](Input<Real> field) { return select(pull > 0, at(field, axis, side), at(field)); };
        const V gain = pull * min(of_donor(give), select(pull > 0, at(take), at(take, axis, side)));
        if (wanted.mobility.phase == Phase::matrix) return {gain, 0};
        const V dead = of_donor(wanted.mobility.tissue.dead);
        return {gain, gain * up_to_one(dead, of_donor(wanted.mobility.tissue.viable) + dead)};
    }
    template <int N>
    VIVACE_INLINE void finish(const Voxels<Real, N>& at, const std::array<Batch<Real, N>, count>& all_and_dead) const {
        const TissueView<Real>& tissue = wanted.mobility.tissue;
        const auto& [all, dead] = all_and_dead;
        if (wanted.mobility.phase == Phase::matrix) return at.set(next_living, flushed(at(tissue.matrix) + all));
        at.set(next_living, flushed(at(tissue.viable) + (all - dead)));
        at.set(next_dead, flushed(at(tissue.dead) + dead));
    }
};

}  // namespace vivace::tumor
