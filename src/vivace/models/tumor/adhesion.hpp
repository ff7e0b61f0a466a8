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
    Input<Real> elastic;  ///< null without elasticity
    Real over_spacing_squared;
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
        const V cross = square(V(interface.cross_width));
        if (phase == Phase::tumor) {
            const V gradient = square(V(interface.tumor_width)) * tumor_curvature + cross * matrix_curvature;
            at.set(potential, flushed(well * (here.host() - here.tumor()) - over_spacing_squared * gradient));
        } else {
            const V gradient = square(V(interface.matrix_width)) * matrix_curvature + cross * tumor_curvature;
            const V bulk = matrix.restoring * (here.matrix - matrix.rest_fraction) - well * here.tumor();
            at.set(potential,
                   bulk + (elastic.data() != nullptr ? at(elastic) : V(0)) - over_spacing_squared * gradient);
        }
    }
};

/// Runs on the faces.
template <class Real> struct Mobility {
    using Lane = Real;
    Phase phase;
    TissueView<Real> tissue;
    Real half_step_mobility;
    std::array<View<Real>, 3> faces;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (at.is_flat(axis)) continue;
            const auto sum = share_of(phase, tissue(at)) + share_of(phase, tissue(at, axis, -1));
            at.set(faces[axis], half_step_mobility * positive(sum));
        }
    }
};

/// The share of a voxel that the phase would move to a neighbor in this step; negative if it comes from there.
template <class Real> struct Outgoing {
    std::array<Input<Real>, 3> mobility;
    Input<Real> potential;
    Real over_spacing_squared;

    template <int N> VIVACE_INLINE Batch<Real, N> operator()(const Voxels<Real, N>& at, int axis, int side) const {
        const auto face = at.shifted(axis, side > 0 ? 1 : 0)(mobility[axis]);
        return over_spacing_squared * face * (at(potential) - at(potential, axis, side));
    }
};

/// The shares of its outgoing and incoming fluxes that a voxel can afford, in the phase and in host cells.
template <class Real> struct Allowances {
    using Lane = Real;
    Phase phase;
    TissueView<Real> tissue;
    Outgoing<Real> outgoing;
    View<Real> give, take, dead_share;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        using V = Batch<Real, N>;
        V out = 0;
        V in = 0;
        VIVACE_UNROLL
        for (int face = 0; face < 6; ++face) {
            if (at.is_flat(face / 2)) continue;
            const V flux = outgoing(at, face / 2, 2 * (face % 2) - 1);
            out += positive(flux);
            in += positive(-flux);
        }
        const auto up_to_one = [](const V& part, const V& whole) {
            return select(part < whole, part, V(1)) / select(part < whole, whole, V(1));
        };
        const Fractions<V> solid = tissue(at);
        at.set(give, up_to_one(positive(share_of(phase, solid)), out));
        at.set(take, up_to_one(positive(solid.host()), in));
        if (phase == Phase::tumor)
            at.set(dead_share, select(solid.dead > 0, up_to_one(solid.dead, solid.tumor()), V(0)));
    }
};

template <class Real> struct Trade {
    using Lane = Real;
    Outgoing<Real> outgoing;
    Input<Real> give, take, dead_share;
    View<Real> living, dead;  ///< the matrix has no dead part

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        using V = Batch<Real, N>;
        const bool has_dead = dead.data() != nullptr;
        V loss = 0;
        V dead_loss = 0;
        VIVACE_UNROLL
        for (int face = 0; face < 6; ++face) {
            const int axis = face / 2;
            const int side = 2 * (face % 2) - 1;
            if (at.is_flat(axis)) continue;
            const V wanted = outgoing(at, axis, side);
            const V flux =
                wanted * select(wanted > 0, min(at(give), at(take, axis, side)), min(at(give, axis, side), at(take)));
            loss += flux;
            if (has_dead) dead_loss += flux * select(wanted > 0, at(dead_share), at(dead_share, axis, side));
        }
        at.set(living, flushed(at(living) - (loss - dead_loss)));
        if (has_dead) at.set(dead, flushed(at(dead) - dead_loss));
    }
};

}  // namespace vivace::tumor
