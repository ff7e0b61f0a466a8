#pragma once

#include "vivace/models/cardiac/ionic/lazy_step.hpp"
#include "vivace/models/cardiac/ionic/tp06_equations.hpp"

namespace vivace::cardiac {

/// A step of the tissue with the built-in cell.
template <class Real, bool Generalized> struct Step : LazyStep<Real> {
    using Lane = Real;
    using Lazy = LazyStep<Real>;
    using Lazy::cell_class, Lazy::class_stride, Lazy::classes, Lazy::dt, Lazy::method, Lazy::states, Lazy::stride;
    static constexpr unsigned resident_threads = sizeof(Real) == 4 && !Generalized ? 1024 : 512;
    static constexpr int state_count = tp06::state_count;
    static_assert(tp06::parameter_count == class_stride - 1);

    template <int N> VIVACE_INLINE void operator()(Lanes<N> i) const { this->advance(*this, i); }

    template <int N, class V, class Due>
    VIVACE_INLINE V evaluate(Lanes<N> i, const Due& due, const V& v, const V& before, const V& stimulus,
                             const V& skipped) const {
        const auto kind = convert<std::int32_t>(load(cell_class, i)) * class_stride;
        const bool uniform = all(kind == kind[0]);
        const auto parameter = [&](int which) {
            return uniform ? V(classes[kind[0] + which]) : gather(classes + which, kind);
        };

        const V steps = max(skipped, 1);

        tp06::States<V> y;
        VIVACE_UNROLL
        for (int k = 0; k < tp06::state_count; ++k) y[k] = load(states + k * stride, i);
        const V late = (steps - 1) * dt;
        const Calcium<V> predicted_change = predict_calcium(due & (late > 0), v, late, parameter, y);
        const auto relaxed = [&](int gate, const V& steady, const V& exposure) {
            const bool exact = method != Method::fe && (method != Method::lrl || gate == tp06::m);
            return multiply_add(y[gate] - steady, exact ? math::expm1(-exposure) : -exposure, y[gate]);
        };
        const V gate_time = skipped * dt;
        const V mean_voltage =
            before + (v - before) * (0.5 - 0.5 * reciprocal(steps));  // over the starts of the skipped steps
        tp06::voltage_gate_kinetics(mean_voltage, parameter, [&](int gate, const V& steady, const V& rate) {
            y[gate] = relaxed(gate, steady, rate * gate_time);
            store_where(due, states + gate * stride, i, y[gate]);
        });

        const V span = steps * dt;
        // The gate that follows calcium has caught up before the currents see it, and then takes the present step.
        tp06::calcium_gate_kinetics(y[tp06::ca_ss] - 0.5 * predicted_change[tp06::ca_ss - tp06::ryr],
                                    [&](int gate, const V& steady, const V& rate) {
                                        const V end = relaxed(gate, steady, rate * span);
                                        store_where(due, states + gate * stride, i, end);
                                        y[gate] = multiply_add(end - y[gate], 1 - reciprocal(steps), y[gate]);
                                    });
        tp06::States<V> dy;
        V dv = tp06::derivatives(v, y, parameter, dy) + stimulus;
        if constexpr (Generalized) linearize(v, y, parameter, stimulus, dv, dy);
        y[tp06::k_i] += stimulus * (dt * tp06::per_current);  // the stimulus is carried by potassium
        VIVACE_UNROLL
        for (int k = tp06::ryr; k < tp06::state_count; ++k) {
            const V end = k < tp06::na_i
                              ? multiply_add(span - 0.5 * late, dy[k], y[k] - 0.5 * predicted_change[k - tp06::ryr])
                              : multiply_add(span, dy[k], y[k]);
            store_where(due, states + k * stride, i, end);
        }
        return dv;
    }

private:
    template <class V> using Calcium = std::array<V, tp06::na_i - tp06::ryr>;

    /// Calcium's release feeds on itself, and Euler's method over the skipped steps would delay it. So those take
    /// Heun's: this is the predictor, which brings `y` to the present and returns the change. The evaluation that
    /// follows is the corrector.
    template <class V, class Due, class Parameters>
    VIVACE_INLINE Calcium<V> predict_calcium(const Due& is_late, const V& v, const V& late, const Parameters& parameter,
                                             tp06::States<V>& y) const {
        Calcium<V> change{};
        if (!any(is_late)) return change;
        tp06::States<V> dy;
        tp06::derivatives(v, y, parameter, dy);
        VIVACE_UNROLL
        for (int k = tp06::ryr; k < tp06::na_i; ++k) {
            change[k - tp06::ryr] = select(is_late, late * dy[k], 0);
            y[k] += change[k - tp06::ryr];
        }
        return change;
    }

    /// GRL1: scales each rate g by (exp(J dt) - 1)/(J dt), where J is g's slope in its own state, by a difference.
    template <class V, class Parameters>
    VIVACE_INLINE void linearize(const V& v, const tp06::States<V>& y, const Parameters& parameter, const V& stimulus,
                                 V& dv, tp06::States<V>& dy) const {
        constexpr int voltage = tp06::state_count;
        for (int moved = tp06::ryr; moved <= voltage; ++moved) {
            const V nudge = moved < tp06::na_i ? 1e-3 * y[moved] : V(1e-2);
            tp06::States<V> beside = y;
            tp06::States<V> rates;
            if (moved != voltage) beside[moved] += nudge;
            const V voltage_rate =
                tp06::derivatives(moved == voltage ? v + nudge : v, beside, parameter, rates) + stimulus;
            V& rate = moved == voltage ? dv : dy[moved];
            rate /= tp06::bernoulli(((moved == voltage ? voltage_rate : rates[moved]) - rate) / nudge * dt);
        }
    }
};

}  // namespace vivace::cardiac
