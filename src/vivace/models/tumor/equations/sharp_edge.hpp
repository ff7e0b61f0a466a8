#pragma once

// Reactions see a sharper edge than the Cahn-Hilliard equation holds. Its edge is as wide as the viable rim, which
// costs an error of order width^2, and it leaves a trace of tumor in the host, which must not divide.
// With c = T/(1 - E) the tumor's share of the cells, they see
//
//     T~ = (1 - E) ramp(c; 0.2, 0.8),    V~ = V T~/T,    D~ = D T~/T,    H~ = 1 - E - T~.
//
// This closure is our own.

#include "vivace/models/tumor/equations/tissue.hpp"

namespace vivace::tumor {

/// ramp(c; 0.2, 0.8), without a division.
template <class V> VIVACE_INLINE V sharp_share(const V& share) { return smoothstep((share - 0.2) * (1 / 0.6)); }

/// T~/T.
template <class V> VIVACE_INLINE V sharpening(const Fractions<V>& solid) {
    const V room = solid.cells();
    const V least = 0.1 * room;
    if (!any(solid.tumor() > least)) return 0;
    const V tumor = max(solid.tumor(), least);
    const V inverse = reciprocal(tumor * room);
    return sharp_share(square(tumor) * inverse) * (square(room) * inverse);
}

template <class V> VIVACE_INLINE Fractions<V> sharpened(const Fractions<V>& solid, const V& weight) {
    return {weight * solid.viable, weight * solid.dead, solid.matrix};
}

namespace moment {
enum Sum { tumor, sharp_tumor, share, x, sums = x + 3 };
}

/// Stores V~ and D~, and sums T, T~, c and the first moments of T.
template <class Real> struct Sharpen {
    using Lane = Real;
    TissueView<Real> tissue;
    Walls open;
    Spacing<Real> spacing;
    View<Real> viable, dead;

    template <int N> VIVACE_INLINE Terms<Batch<Real, N>, moment::sums, 0> operator()(const Voxels<Real, N>& at) const {
        using V = Batch<Real, N>;
        const Fractions<V> solid = tissue(at);
        const Fractions<V> sharp = sharpened(solid, sharpening(solid));
        at.set(viable, flushed(sharp.viable));
        at.set(dead, flushed(sharp.dead));

        const V tumor = select(solid.tumor() > 1e-7, solid.tumor(), V(0));  // zeros cost an exact sum nothing
        Terms<V, moment::sums, 0> terms{{tumor, sharp.tumor(), tumor * reciprocal(solid.cells()), 0, 0, 0}, {}};
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (open[axis][0] && open[axis][1]) terms.sums[moment::x + axis] = tumor * spacing.center(at, axis);
        }
        return terms;
    }
};

/// The tumor as a whole, from the sums of Sharpen.
struct Moments {
    Totals<moment::sums, 0> totals;

    /// The factor by which division makes up for the cells that the sharp edge hides. It is 1 but for a tumor that is
    /// hardly wider than its edge.
    double normalization() const {
        constexpr double most = 4;
        const double all = totals.sum(moment::tumor);
        const double sharp = totals.sum(moment::sharp_tumor);
        return all == 0 ? 1 : all < most * sharp ? all / sharp : most;
    }
    /// In voxels.
    double volume() const { return totals.sum(moment::share); }
    /// In mm, along an axis whose walls are both open.
    double centroid(int axis) const { return totals.sum(moment::x + axis) / totals.sum(moment::tumor); }
};

}  // namespace vivace::tumor
