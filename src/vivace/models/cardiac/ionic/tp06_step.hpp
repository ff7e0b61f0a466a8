#pragma once

#include "vivace/models/cardiac/ionic/due_cells.hpp"
#include "vivace/models/cardiac/ionic/tp06_equations.hpp"

namespace vivace::cardiac {

/// The fixed step of TP06's states, in ms, mV and mM.
///
/// A gate obeys dw/dt = (w_inf(V) - w) / tau(V). Rush and Larsen (1978) integrate that exactly at a fixed voltage,
///
///     w <- w_inf + (w - w_inf) exp(-h / tau),
///
/// which is stable for any h. After skipped steps, h is their length and V their mean voltage. The concentrations take
/// forward Euler steps; or, if `Generalized`, those of first-order generalized Rush-Larsen (Sundnes et al. 2009; Marsh,
/// Ziaratgahi and Spiteri 2012).
template <bool Generalized> struct Tp06Step {
    template <class Real, int N, class Parameters>
    VIVACE_INLINE static Batch<Real, N> evaluate(const DueCells<Real, N>& cells, const Parameters& parameter) {
        using V = Batch<Real, N>;
        const Method method = cells.method;
        const double dt = cells.dt;
        const V& v = cells.voltage;
        const V& before = cells.last_voltage;
        const V steps = max(cells.skipped, 1);

        tp06::States<V> y;
        VIVACE_UNROLL
        for (int k = 0; k < tp06::state_count; ++k) y[k] = cells.state(k);
        const V late = (steps - 1) * dt;
        const Calcium<V> predicted_change = predict_calcium(cells.due & (late > 0), v, late, parameter, y);
        const auto relaxed = [&](int gate, const V& steady, const V& exposure) {
            const bool exact = method != Method::fe && (method != Method::lrl || gate == tp06::m);
            return multiply_add(y[gate] - steady, exact ? math::expm1(-exposure) : -exposure, y[gate]);
        };
        const V gate_time = cells.skipped * dt;
        const V mean_voltage =
            before + (v - before) * (0.5 - 0.5 * reciprocal(steps));  // over the starts of the skipped steps
        tp06::voltage_gate_kinetics(mean_voltage, parameter, [&](int gate, const V& steady, const V& rate) {
            y[gate] = relaxed(gate, steady, rate * gate_time);
            cells.set_state(gate, y[gate]);
        });

        const V span = steps * dt;
        // The gate that follows calcium has caught up before the currents see it, and then takes the present step.
        tp06::calcium_gate_kinetics(y[tp06::ca_ss] - 0.5 * predicted_change[tp06::ca_ss - tp06::ryr],
                                    [&](int gate, const V& steady, const V& rate) {
                                        const V end = relaxed(gate, steady, rate * span);
                                        cells.set_state(gate, end);
                                        y[gate] = multiply_add(end - y[gate], 1 - reciprocal(steps), y[gate]);
                                    });
        tp06::States<V> dy;
        V dv = tp06::derivatives(v, y, parameter, dy) + cells.stimulus;
        if constexpr (Generalized) linearize(v, y, parameter, cells.stimulus, dt, dv, dy);
        y[tp06::k_i] += cells.stimulus * (dt * tp06::per_current);  // the stimulus is carried by potassium
        VIVACE_UNROLL
        for (int k = tp06::ryr; k < tp06::state_count; ++k) {
            const V end = k < tp06::na_i
                              ? multiply_add(span - 0.5 * late, dy[k], y[k] - 0.5 * predicted_change[k - tp06::ryr])
                              : multiply_add(span, dy[k], y[k]);
            cells.set_state(k, end);
        }
        return dv;
    }

private:
    template <class V> using Calcium = std::array<V, tp06::na_i - tp06::ryr>;

    /// Calcium's release feeds on itself, and Euler's method over the skipped steps would delay it. So those take
    /// Heun's: this is the predictor, which brings `y` to the present and returns the change. The evaluation that
    /// follows is the corrector.
    template <class V, class Due, class Parameters>
    VIVACE_INLINE static Calcium<V> predict_calcium(const Due& is_late, const V& v, const V& late,
                                                    const Parameters& parameter, tp06::States<V>& y) {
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
    VIVACE_INLINE static void linearize(const V& v, const tp06::States<V>& y, const Parameters& parameter,
                                        const V& stimulus, double dt, V& dv, tp06::States<V>& dy) {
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
