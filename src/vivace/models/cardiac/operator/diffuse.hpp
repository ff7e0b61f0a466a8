#pragma once

#include "vivace/models/cardiac/operator/sell_matrix.hpp"

namespace vivace::cardiac {

/// A step of diffusion alone; or, with `keep` = 0, only the change that it would make.
template <class Real> struct Diffuse {
    using Lane = Real;
    static constexpr unsigned resident_threads = sizeof(Real) == 4 ? 1024 : 512;
    SellMatrixView<Real> matrix;
    View<const Real> from;
    View<Real> to;
    Real keep = 1;

    template <int N> VIVACE_INLINE void operator()(Lanes<N> listed) const {
        const Lanes<N> i = matrix.active.rows_at(listed);
        const auto own = load(from, i);
        finish(i, own, matrix.change(from, i, own));
    }
    template <int N, class V> VIVACE_INLINE void finish(Lanes<N> i, const V& own, const V& change) const {
        store(to, i, keep * own + change);
    }
};

}  // namespace vivace::cardiac
