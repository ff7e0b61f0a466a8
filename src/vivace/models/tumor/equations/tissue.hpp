#pragma once

// What the kernels share.

#include "vivace/core/math.hpp"
#include "vivace/models/tumor/equations/constants.hpp"
#include "vivace/numerics/grid/resample.hpp"
#include "vivace/numerics/grid/stencils.hpp"
#include "vivace/numerics/multigrid/multigrid.hpp"

namespace vivace::tumor {

template <class Real> using Input = View<const Real>;
/// A field for each axis that the grid has.
template <class Real> using Components = std::array<View<Real>, 3>;

/// The shares of the solid at some voxels. They add up to 1.
template <class V> struct Fractions {
    V viable, dead, matrix;
    VIVACE_INLINE V tumor() const { return viable + dead; }
    VIVACE_INLINE V host() const { return 1 - viable - dead - matrix; }
    /// Tumor and host together; never zero, since it divides.
    VIVACE_INLINE V cells() const { return max(1 - matrix, V(1e-6)); }
};

template <class Real> struct TissueView {
    Input<Real> viable, dead, matrix, blood, lymph, myofibroblasts, immune;

    /// Here, or some voxels along an axis.
    template <int N>
    VIVACE_INLINE Fractions<Batch<Real, N>> operator()(const Voxels<Real, N>& at, int axis = 0, int by = 0) const {
        return {at(viable, axis, by), at(dead, axis, by), at(matrix, axis, by)};
    }
};

/// The fields that move with the tissue. `immune` is empty where there can be no T cells.
template <class Real> struct Tissue {
    GridField<Real> viable, dead, matrix, blood, lymph, myofibroblasts, immune;

    static constexpr std::array<std::pair<const char*, GridField<Real> Tissue::*>, 7> members{
        {{"viable", &Tissue::viable},
         {"dead", &Tissue::dead},
         {"matrix", &Tissue::matrix},
         {"blood", &Tissue::blood},
         {"lymph", &Tissue::lymph},
         {"myofibroblasts", &Tissue::myofibroblasts},
         {"immune", &Tissue::immune}}};

    TissueView<Real> view() const { return {viable, dead, matrix, blood, lymph, myofibroblasts, immune}; }
};

/// Reads fields of the solutes' grid at the tissue's voxels.
template <class Real> struct Sampler {
    bool interpolates = false;
    Layout parents = {};

    template <int N> VIVACE_INLINE Batch<Real, N> operator()(const Voxels<Real, N>& at, Input<Real> field) const {
        return interpolates ? trilinear(at, parents, field) : at(field);
    }
};

template <class V> VIVACE_INLINE V positive(const V& x) { return max(x, V(0)); }

/// x/(x + half) of the positive part.
template <class V> VIVACE_INLINE V saturating(const V& x, const std::type_identity_t<V>& half) {
    return positive(x) / (positive(x) + half);
}

template <class V> VIVACE_INLINE V smoothstep(const V& x) {
    const V t = min(positive(x), V(1));
    return t * t * (3 - 2 * t);
}

/// A smooth step from 0 to 1 across the range.
template <class V> VIVACE_INLINE V ramp(const V& x, const Range& range) {
    return smoothstep((x - range[0]) / (V(range[1]) - range[0]));
}

template <class V> VIVACE_INLINE V ph_of(const V& bicarbonate, const V& carbon_dioxide, const Ions& ions) {
    constexpr double log10_of_e = 0.4342944819032518;
    const V ratio = max(bicarbonate, V(ions.least_level)) / max(carbon_dioxide, V(ions.least_level));
    return ions.pka + log10_of_e * math::log(ratio);
}

/// The value that a flow carries across the face between `below` and `above`: MUSCL reconstruction (van Leer 1979),
/// with van Leer's limiter (1974). With the differences a behind the upwind voxel and b ahead of it, that is the
/// voxel's value plus a b/(a + b) where a b > 0, and else the voxel's value.
template <class V>
VIVACE_INLINE V muscl_van_leer(const typename V::Truth& upward, const V& far_below, const V& below, const V& above,
                               const V& far_above) {
    const V donor = select(upward, below, above);
    const V behind = donor - select(upward, far_below, far_above);
    const V ahead = select(upward, above, below) - donor;
    const auto monotone = behind * ahead > 0;
    return select(monotone, donor + behind * ahead * reciprocal(select(monotone, behind + ahead, V(1))), donor);
}

}  // namespace vivace::tumor
