#pragma once

// What is seen of the tissue: the sums and extremes behind a row of series.csv, and its slopes.

#include "vivace/models/tumor/equations/solutes.hpp"

namespace vivace::tumor {

namespace observed {
enum Sum { viable, dead, matrix_excess, blood_in_tumor, lymph_in_tumor, immune_in_tumor, energy, sums };
enum High { matrix, myofibroblasts, blood, pressure, negated_fraction, tumor_on_open_wall, highs };
enum Extreme { negated_oxygen, negated_glucose, negated_ph, lactate, fluid_pressure, extremes };
}  // namespace observed

template <class Real> struct TissueObservables {
    using Lane = Real;
    Interface interface;
    Matrix matrix;
    TissueView<Real> tissue;
    Input<Real> pressure;
    Walls open;
    Spacing<Real> spacing;

    template <int N>
    VIVACE_INLINE Terms<Batch<Real, N>, observed::sums, observed::highs> operator()(const Voxels<Real, N>& at) const {
        using V = Batch<Real, N>;
        const Fractions<V> solid = tissue(at);
        const V tumor = solid.tumor();
        const V excess = solid.matrix - matrix.rest_fraction;
        V energy = interface.well_depth * square(tumor * solid.host()) + 0.5 * matrix.restoring * square(excess);
        V on_wall = 0;
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (at.is_flat(axis)) continue;
            const Fractions<V> next = tissue(at, axis, 1);
            const V tumor_rise = next.tumor() - tumor;
            const V matrix_rise = next.matrix - solid.matrix;
            energy +=
                square(spacing.inverse(at)) *
                (0.5 * (square(interface.tumor_width * tumor_rise) + square(interface.matrix_width * matrix_rise)) +
                 square(interface.cross_width) * tumor_rise * matrix_rise);
            if (open[axis][0]) on_wall = at.where(axis, 0, tumor, on_wall);
            if (open[axis][1]) on_wall = at.where(axis, at.last(axis), tumor, on_wall);
        }
        const V lowest = min(min(solid.viable, solid.dead), min(solid.matrix, solid.host()));
        return {{solid.viable, solid.dead, excess, tumor * at(tissue.blood), tumor * at(tissue.lymph),
                 tissue.immune.data() != nullptr ? tumor * at(tissue.immune) : 0, energy},
                {solid.matrix, at(tissue.myofibroblasts), at(tissue.blood), at(pressure), -lowest, on_wall}};
    }
};

template <class Real> struct SoluteObservables {
    using Lane = Real;
    Ions ions;
    Solutes<Real> solutes;

    template <int N>
    VIVACE_INLINE Terms<Batch<Real, N>, 0, observed::extremes> operator()(const Voxels<Real, N>& at) const {
        const auto ph = ph_of(at(solutes[bicarbonate]), at(solutes[carbon_dioxide]), ions);
        return {{},
                {-at(solutes[oxygen]), -at(solutes[glucose]), -ph, at(solutes[lactate]), at(solutes[fluid_pressure])}};
    }
};

/// Stores the tumor's share of the cells, and sums it.
template <class Real> struct TumorShare {
    using Lane = Real;
    TissueView<Real> tissue;
    View<Real> share;

    template <int N> VIVACE_INLINE Terms<Batch<Real, N>, 1, 0> operator()(const Voxels<Real, N>& at) const {
        const auto solid = tissue(at);
        const auto value = solid.tumor() / solid.cells();
        at.set(share, value);
        return {{value}, {}};
    }
};

/// The length of a field's gradient, by central differences, times the spacing.
template <class Real, int N> VIVACE_INLINE Batch<Real, N> rise_per_voxel(const Voxels<Real, N>& at, Input<Real> field) {
    Batch<Real, N> squares = 0;
    VIVACE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        if (!at.is_flat(axis)) squares += square(flushed(at(field, axis, 1) - at(field, axis, -1)));
    }
    return 0.5 * sqrt(squares);
}

/// The volume in which a field is above a level, and the rate at which that falls with the level. The field is taken to
/// be linear within a voxel.
template <class Real> struct Enclosed {
    using Lane = Real;
    Input<Real> field;
    Real level;

    template <int N> VIVACE_INLINE Terms<Batch<Real, N>, 2, 0> operator()(const Voxels<Real, N>& at) const {
        using V = Batch<Real, N>;
        const V over_rise = reciprocal(rise_per_voxel(at, field) + 1e-6);
        const V part = 0.5 + (at(field) - level) * over_rise;
        return {{min(positive(part), V(1)), select((part > 0) & (part < 1), over_rise, V(0))}, {}};
    }
};

template <class Real> struct Slope {
    using Lane = Real;
    Input<Real> field;
    Spacing<Real> spacing;
    View<Real> slope;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        at.set(slope, rise_per_voxel(at, field) * spacing.inverse(at));
    }
};

/// What the blocks follow: the largest change from voxel to voxel of the tumor, its dead part, the matrix or the blood.
template <class Real> struct Steepness {
    using Lane = Real;
    TissueView<Real> tissue;
    View<Real> steepness;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        Batch<Real, N> most = 0;
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (at.is_flat(axis)) continue;
            const auto below = tissue(at, axis, -1);
            const auto above = tissue(at, axis, 1);
            most = max(max(most, abs(above.tumor() - below.tumor())), abs(above.dead - below.dead));
            most = max(max(most, abs(above.matrix - below.matrix)),
                       abs(at(tissue.blood, axis, 1) - at(tissue.blood, axis, -1)));
        }
        at.set(steepness, 0.5 * most);
    }
};

}  // namespace vivace::tumor
