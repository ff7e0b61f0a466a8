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

/// A step of the heavy-ball iteration, x' = x + momentum (x - x_before) + gain W x, which replaces x_before.
template <class Real> struct DiffuseWithMomentum {
    using Lane = Real;
    static constexpr unsigned resident_threads = Diffuse<Real>::resident_threads;

    SellMatrixView<Real> matrix;
    View<const Real> from;
    View<Real> to;
    Real momentum, gain;

    template <int N> VIVACE_INLINE void operator()(Lanes<N> i) const {
        const auto own = load(from, i);
        store(to, i, own + momentum * (own - load(to, i)) + gain * matrix.change(from, i, own));
    }
};

}  // namespace vivace::cardiac
