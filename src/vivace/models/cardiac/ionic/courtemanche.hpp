#pragma once

#include "vivace/models/cardiac/ionic/cell_step.hpp"
#include "vivace/models/cardiac/ionic/ionic_model.hpp"
#include "vivace/models/cardiac/ionic/kinetics.hpp"

namespace vivace::cardiac {

/// The human atrial cell of Courtemanche, Ramirez and Nattel (1998), Am. J. Physiol. 275:H301, as a built-in cell (see
/// built_in_model.hpp). The equations are those of the paper's appendix, in which no ion carries the stimulus.
struct Courtemanche {
    VIVACE_PARAMETERS(gNa = 7.8, gK1 = 0.09, gto = 0.1652, gKur = 1, gKr = 0.029411765, gKs = 0.12941176,
                      gCaL = 0.12375, gbNa = 6.744375e-4, gbCa = 0.001131, gpCa = 0.275, pNaK = 0.59933874,
                      kNaCa = 1600, gRel = 1, gUp = 1, K_o = 5.4, Na_o = 140, Ca_o = 1.8);
    VIVACE_STATE(V = -81.18, m = 0.002908, h = 0.9649, j = 0.9775, oa = 0.03043, oi = 0.9992, ua = 0.004966,
                 ui = 0.9986, xr = 3.296e-5, xs = 0.01869, d = 1.367e-4, f = 0.9996, w = 0.9992, f_Ca = 0.7755, u = 0,
                 v = 1, Na_i = 11.17, K_i = 139, Ca_i = 1.013e-4, Ca_rel = 1.488, Ca_up = 1.488);
    VIVACE_CURRENTS(INa, IK1, Ito, IKur, IKr, IKs, ICaL, IbNa, IbCa, IpCa, INaK, INaCa);
    static constexpr int gate_count = 12;
    static constexpr unsigned resident_threads = 768;

    template <class T> struct Constants : Parameters<T> { T pump, pump_by_sodium, exchanger; };

    static void describe(CellDescription& cell) {
        cell.name = "courtemanche";
        cell.title = "the Courtemanche cell";
        cell.conductances = {{"gKur", "Ultrarapid delayed rectifier, of courtemanche."}};
        for (const char* name :
             {"gNa", "gK1", "gto", "gKr", "gKs", "gCaL", "gbNa", "gbCa", "gpCa", "pNaK", "kNaCa", "gRel", "gUp"})
            cell.conductances.push_back({name, ""});
        for (std::size_t k = gate_count + 3; k < cell.states.size(); ++k) cell.states[k].unit = "mM";
    }

    static Constants<double> derive(const Parameters<double>& p) {
        return {p, p.pNaK * p.K_o / (p.K_o + 1.5), 0.0365 / 7 * math::expm1(p.Na_o / 67.3),
                p.kNaCa / ((cube(87.5) + cube(p.Na_o)) * (1.38 + p.Ca_o))};
    }

    template <class V>
    VIVACE_INLINE static void gates(const State<V>& y, const auto& /*p*/, State<V>& dy, const auto& step) {
        using namespace kinetics;
        const V v = min(max(y.V, -200), 200);  // every gate has long saturated, and a float would overflow
        const auto flip = [&](const V& gate, const V& opening, const V& closing) {
            return step.relax(gate, fraction(opening, closing), opening + closing);
        };
        dy.m = flip(y.m, 3.2 * bernoulli(-0.1 * (v + 47.13)), 0.08 * decay(v, 0, 11));
        // Above -40 mV these two only close. A trace of opening keeps them from the slow, denormal numbers.
        const auto low = v < -40;
        dy.h = flip(y.h, select(low, 0.135 * decay(v, -80, 6.8), 1e-12),
                    select(low, 3.56 * math::exp(0.079 * v) + 310000 * math::exp(0.35 * min(v, -40)),
                           (1 / 0.13) * rising(v, -10.66, 11.1)));
        const V recovery = (-127140 * math::exp(0.2444 * v) - 3.474e-5 * math::exp(-0.04391 * v)) * (v + 37.78) *
                           falling(v, -79.23, 1 / 0.311);
        dy.j = flip(y.j, select(low, recovery, 1e-12),
                    select(low, 0.1212 * math::exp(-0.01052 * v) * rising(v, -40.14, 1 / 0.1378),
                           0.3 * (1 - 2.535e-7 * v) * rising(v, -32, 10)));

        constexpr double q10 = 3;
        const V activation =
            (0.65 * q10) * (reciprocal(decay(v, -10, 8.5) + decay(v, 30, 59)) + reciprocal(2.5 + growth(v, -82, 17)));
        dy.oa = step.relax(y.oa, rising(v, -20.47, 17.54), activation);
        dy.ua = step.relax(y.ua, rising(v, -30.3, 9.6), activation);
        dy.oi = step.relax(
            y.oi, falling(v, -43.1, 5.3),
            q10 * (reciprocal(18.53 + growth(v, -113.7, 10.95)) + reciprocal(35.56 + decay(v, -1.26, 7.44))));
        dy.ui =
            step.relax(y.ui, falling(v, 99.45, 27.48), q10 * (reciprocal(21 + decay(v, 185, 28)) + growth(v, 158, 16)));
        dy.xr = step.relax(
            y.xr, rising(v, -14.1, 6.5),
            0.0015 * bernoulli(-0.2 * (v + 14.1)) + (7.3898e-5 * 5.1237) * bernoulli((v - 3.3328) * (1 / 5.1237)));
        dy.xs = step.relax(
            y.xs, sqrt(rising(v, 19.9, 12.7)),
            (8e-5 * 17) * bernoulli((v - 19.9) * (-1 / 17.0)) + (7e-5 * 9) * bernoulli((v - 19.9) * (1 / 9.0)));

        const V z = (v + 10) * (1 / 6.24);
        dy.d = step.relax(y.d, rising(v, -10, 8), (0.035 * 6.24) * (2 * bernoulli(z) + z));
        dy.f = step.relax(y.f, falling(v, -28, 6.9), (0.0197 / 9) * bell(v, -10, 1 / square(0.0337)) + 0.02 / 9);
        const V x = 0.2 * (v - 7.9);
        dy.w = step.relax(y.w, falling(v, 40, 17), (5 / 6.0) * (1.3 * bernoulli(x) + x));
    }

    template <class V>
    VIVACE_INLINE static void rates(const State<V>& y, const Constants<V>& p, State<V>& dy, const auto& step) {
        using namespace kinetics;
        const V& v = y.V;
        const V over_na = v + rt_f * math::log(y.Na_i * reciprocal(p.Na_o));  // V less each reversal potential
        const V over_k = v + rt_f * math::log(y.K_i * reciprocal(p.K_o));
        const V over_ca = v + (rt_f / 2) * math::log(y.Ca_i * reciprocal(p.Ca_o));

        const V fast = p.gNa * cube(y.m) * y.h * y.j;
        const V unblocked = falling(v, -80, 1 / 0.07);
        const V transient = p.gto * cube(y.oa) * y.oi;
        const V ultrarapid = p.gKur * (0.005 + 0.05 * rising(v, 15, 13)) * cube(y.ua) * y.ui;
        const V rapid = p.gKr * y.xr * falling(v, -15, 22.4);
        const V slow = p.gKs * square(y.xs);
        const V calcium = p.gCaL * y.d * y.f * y.f_Ca;
        const V tenth = math::exp(v * (-0.1 / rt_f));
        const V whole = square(square(square(tenth)) * tenth);
        const V inward = math::exp(v * (-0.65 / rt_f));  // and exp(0.35 V/RTF) is this over the whole
        const V load = 0.1 * y.Na_i;

        auto& i = step.currents;
        i = {
            .INa = fast * over_na,
            .IK1 = p.gK1 * unblocked * over_k,
            .Ito = transient * over_k,
            .IKur = ultrarapid * over_k,
            .IKr = rapid * over_k,
            .IKs = slow * over_k,
            .ICaL = calcium * (v - 65),
            .IbNa = p.gbNa * over_na,
            .IbCa = p.gbCa * over_ca,
            .IpCa = p.gpCa * fraction(y.Ca_i, 0.0005),
            .INaK = p.pump * fraction(load * sqrt(load), 1) * reciprocal(1 + 0.1245 * tenth + p.pump_by_sodium * whole),
            .INaCa = p.exchanger * inward * (p.Ca_o * cube(y.Na_i) - cube(p.Na_o) * whole * y.Ca_i) *
                     reciprocal((1 + 0.1 * inward) * whole)};

        const V potassium = i.IK1 + i.Ito + i.IKur + i.IKr + i.IKs;
        const V charging = step.stimulus - (i.INa + i.IbNa + potassium + i.ICaL + i.IbCa + i.IpCa + i.INaK + i.INaCa);
        const V conductance =
            fast + transient + ultrarapid + rapid + slow + calcium + p.gK1 * unblocked - 0.07 * (1 - unblocked) * i.IK1;
        dy.V = step.voltage(charging, conductance, step.back.V);
        const V damping = step.is_midpoint ? charging - dy.V : V(-0.0);  // which the inward rectifier mostly supplies
        i.IK1 += damping;
        dy.Na_i = (i.INa + i.IbNa + 3 * (i.INaK + i.INaCa)) * -per_current;
        dy.K_i = (potassium + damping - 2 * i.INaK) * -per_current;
        calcium_cycle(y, p, dy, step);
    }

private:
    static constexpr double faraday = 96.4867, rt_f = 8.3143 * 310 / faraday, capacitance = 100;
    static constexpr double cytoplasm = 0.68 * 20100, store = 0.0552 * 20100, junction = 0.0048 * 20100;  // um^3
    /// mM/ms in the cytoplasm for a current of 1 pA/pF.
    static constexpr double per_current = capacitance / (cytoplasm * faraday);

    template <class V>
    VIVACE_INLINE static void calcium_cycle(const State<V>& y, const Constants<V>& p, State<V>& dy, const auto& step) {
        using namespace kinetics;
        const auto& i = step.currents;
        dy.f_Ca = step.relax(y.f_Ca + step.back.f_Ca, reciprocal(1 + y.Ca_i * (1 / 0.00035)), 0.5);

        const V unblocked = 30 * p.gRel * square(y.u) * y.w;
        const V release_gain = unblocked * y.v;
        const V release = release_gain * (y.Ca_rel - y.Ca_i);
        // The paper's Fn, over the width of its sigmoids. These are cut off short of the denormal numbers.
        const V from_outside = (capacitance / (2 * faraday) / 1.367e-3) * (0.2 * i.INaCa - 0.5 * i.ICaL);
        const auto signal = [&](const V& v) {
            return multiply_add((junction / 1.367e-3) * unblocked * (y.Ca_rel - y.Ca_i), v, from_outside);
        };
        const auto available = [&](const V& v) { return falling(min(signal(v), 80), 50, 1); };
        const V triggered = rising(max(signal(y.v), 220), 250, 1);
        dy.u = step.relax(y.u + step.back.u, triggered, 1 / 8.0);
        dy.v = step.relax(y.v + step.back.v, available(y.v), reciprocal(1.91 + 2.09 * triggered), available);

        const V uptake = 0.005 * p.gUp * (fraction(y.Ca_i, 0.00092) - y.Ca_up * (1 / 15.0));
        const V refill = (y.Ca_up - y.Ca_rel) * (1 / 180.0);
        const V to_cytoplasm = (i.INaCa - 0.5 * (i.IpCa + i.ICaL + i.IbCa)) * per_current -
                               uptake * (store / cytoplasm) + release * (junction / cytoplasm);
        const auto junction_share = [](const V& ca) { return free_share(ca, 10, 0.8); };
        const auto cytoplasm_share = [](const V& ca) { return free_share(ca, 0.05, 0.00238, 0.07, 0.0005); };
        const V in_junction = junction_share(y.Ca_rel);
        const V in_cytoplasm = cytoplasm_share(y.Ca_i);
        const auto mean = step.exchange(
            {in_junction * (refill - release), in_junction * release_gain, step.back.Ca_rel},
            {in_cytoplasm * to_cytoplasm, in_cytoplasm * release_gain * (junction / cytoplasm), step.back.Ca_i});
        dy.Ca_rel = step.buffered(mean[0], y.Ca_rel + step.back.Ca_rel, in_junction, junction_share);
        dy.Ca_i = step.buffered(mean[1], y.Ca_i + step.back.Ca_i, in_cytoplasm, cytoplasm_share);
        dy.Ca_up = uptake - refill * (junction / store);
    }
};

}  // namespace vivace::cardiac
