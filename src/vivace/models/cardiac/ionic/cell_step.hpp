#pragma once

// The `step` that a cell model's gates() and rates() are given (see cell_equations.hpp).

#include <array>

#include "vivace/core/math.hpp"
#include "vivace/device/batch.hpp"

namespace vivace::cardiac {

/// One of two compartments between which matter flows in proportion to the difference of their concentrations.
template <class V> struct Pool {
    V rate;   ///< its whole dy/dt
    V drain;  ///< 1/ms: how much that falls for each unit by which the pool exceeds the other
    V back;   ///< its member of `step.back`
};

/// A model turns each dy/dt = f(y) into its mean d over the step, which then is y <- y + h d. For a slow state that is
/// f itself. A stiff block of states with the Jacobian J solves
///
///     (I - h J Theta) d = f + J back,      theta_j = (1 + max(x, 0)) / (2 + |x|),      x = -h J_jj.
///
/// This block step is our own. The diagonal Theta gives a slow state the trapezoidal rule and a fast one backward
/// Euler. It scales columns, so what the states exchange is conserved.
template <class V, class State, class Currents, bool Midpoint> struct CellStep {
    /// Whether `y` is a prediction of the state halfway through the step. Otherwise it is the state at its start, or
    /// in the second stage after skipped steps a prediction of its end.
    static constexpr bool is_midpoint = Midpoint;

    V stimulus;          ///< pA/pF; positive excites
    V span, per_span;    ///< h in ms, and 1/h
    const State& back;   ///< the state at the start less `y`
    Currents& currents;  ///< for rates() to set: in pA/pF, and positive outward

    /// The mean of dy/dt = rate (steady - y) from this start: Rush and Larsen's method, which is stable at any rate.
    VIVACE_INLINE V relax(const V& start, const V& steady, const V& rate) const {
        return (start - steady) * per_span * math::expm1(rate * -span);
    }

    /// The same for a state whose steady value `steady_at(y)` depends on the state itself. Where that is steep, a
    /// whole step would leap past the point at which the two meet, so bisection cuts it short there.
    template <class Steady>
    VIVACE_INLINE V relax(const V& start, const V& steady, const V& rate, const Steady& steady_at) const {
        const V mean = relax(start, steady, rate);
        const auto passes = [&](const V& share) {
            const V reached = multiply_add(share * span, mean, start);
            return (steady_at(reached) - reached) * mean < 0;
        };
        const auto too_far = passes(1);
        if (!any(too_far)) return mean;
        V share = 0;
        for (int halvings = 1; halvings <= 8; ++halvings) {
            const V further = share + 1.0 / (1 << halvings);
            share = select(passes(further), share, further);
        }
        return select(too_far, share * mean, mean);
    }

    /// The block step of the voltage alone, given the membrane's slope conductance in 1/ms. A fixed step is short
    /// enough for Euler's method, and a midpoint step is not.
    VIVACE_INLINE V voltage(const V& rate, const V& conductance, const V& back_voltage) const {
        if constexpr (!Midpoint) return rate;
        return (rate - conductance * back_voltage) / (1 + conductance * implicit_span(conductance));
    }

    /// The block step of two pools, which turns their rates into means.
    VIVACE_INLINE std::array<V, 2> exchange(const Pool<V>& a, const Pool<V>& b) const {
        const V a_span = implicit_span(a.drain);
        const V b_span = implicit_span(b.drain);
        const V widening = (a_span * a.rate - b_span * b.rate + (a.back - b.back)) *
                           reciprocal(1 + a_span * a.drain + b_span * b.drain);
        return {a.rate - a.drain * widening, b.rate + b.drain * widening};
    }

    /// The mean `rate` of a pool whose `share` of free ions is `share_at(y)`, with that share taken halfway from the
    /// `start` of the step. Without this a rapid buffer would lose matter.
    template <class Share>
    VIVACE_INLINE V buffered(const V& rate, const V& start, const V& share, const Share& share_at) const {
        if constexpr (Midpoint) return rate;
        return rate * share_at(multiply_add(0.5 * span, rate, start)) * reciprocal(share);
    }

private:
    /// h theta
    VIVACE_INLINE V implicit_span(const V& decay) const {
        const V x = span * decay;
        return span * (1 + max(x, 0)) * reciprocal(2 + abs(x));
    }
};

}  // namespace vivace::cardiac
