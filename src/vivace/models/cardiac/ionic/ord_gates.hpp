#pragma once

// The gates of ord.hpp that follow the voltage alone. Each relaxes toward a steady state, at a rate in 1/ms.

#include "vivace/models/cardiac/ionic/kinetics.hpp"

namespace vivace::cardiac::ord {

using namespace kinetics;

template <class V> VIVACE_INLINE void sodium_gates(const V& v, const auto& y, auto& dy, const auto& step) {
    const V activation = 6.765 * growth(v, -11.64, 34.77) + 8.552 * decay(v, -77.42, 5.955);
    dy.m = step.relax(y.m, rising(v, -39.57, 9.871), activation);
    dy.mL = step.relax(y.mL, rising(v, -42.85, 5.264), activation);

    const auto fast = Exponential<V>::of(v, 6.086);
    const V available = fast.falling(-82.9);
    const V slowly = 0.009794 * decay(v, -17.95, 28.05) + 0.3343 * growth(v, -5.73, 56.66);
    const V recovery = limited(2.038, 0.02136 * decay(v, -100.6, 8.281) + 0.3052 * growth(v, -0.9941, 38.45));
    dy.hf = step.relax(y.hf, available, 1.432e-5 * decay(v, -1.196, 6.285) + 6.149 * growth(v, -0.5096, 20.27));
    dy.hs = step.relax(y.hs, available, slowly);
    dy.hsp = step.relax(y.hsp, fast.falling(-89.1), slowly * (1 / 3.0));
    dy.j = step.relax(y.j, available, recovery);
    dy.jp = step.relax(y.jp, available, recovery * (1 / 1.46));

    const auto late = Exponential<V>::of(v, 7.488);
    dy.hL = step.relax(y.hL, late.falling(-87.61), 1 / 200.0);
    dy.hLp = step.relax(y.hLp, late.falling(-93.81), 1 / 600.0);
}

template <class V>
VIVACE_INLINE void transient_outward_gates(const V& v, const V& epi_recovery, const auto& y, auto& dy,
                                           const auto& step) {
    const auto wide = Exponential<V>::of(v, 29.3814);
    const auto opening = Exponential<V>::of(v, 14.82);
    const V activation = (1 / (1.0515 * 1.2089)) * wide.rising(18.4099) + (3.5 / 1.0515) * wide.falling(-100);
    dy.a = step.relax(y.a, opening.rising(14.34), activation);
    dy.ap = step.relax(y.ap, opening.rising(24.34), activation);

    const auto e20 = Exponential<V>::of(v, 20);
    const auto e10 = e20 * e20;
    const V by_layer = reciprocal(1 - epi_recovery * (e10 * e10).falling(-70));
    const V fast = by_layer * limited(4.562, 0.3933 * decay(v, -100, 100) + 0.08004 * growth(v, -50, 16.59));
    const V slow = by_layer * limited(23.62, 0.001416 * decay(v, -96.52, 59.05) + 1.78e-8 * growth(v, -114.1, 8.079));
    const V development = 1.354 + 1e-4 * reciprocal(growth(v, 167.4, 15.89) + decay(max(v, 0), 12.23, 0.2154));
    const V by_kinase = reciprocal(development * (1 - 0.5 * e20.falling(-70)));
    const V available = falling(v, -43.94, 5.711);
    dy.iF = step.relax(y.iF, available, fast);
    dy.iS = step.relax(y.iS, available, slow);
    dy.iFp = step.relax(y.iFp, available, fast * by_kinase);
    dy.iSp = step.relax(y.iSp, available, slow * by_kinase);
}

template <class V> VIVACE_INLINE void calcium_gates(const V& v, const auto& y, auto& dy, const auto& step) {
    const auto e20 = Exponential<V>::of(v, 20);
    dy.d = step.relax(y.d, rising(v, -3.94, 4.23), limited(0.6, reciprocal(e20.from(-6)) + growth(v, -14, 1 / 0.09)));

    const auto both_ways = [](const V& x) { return x + reciprocal(x); };
    const auto e7 = Exponential<V>::of(v, 7);
    const V twelfth = growth(v, -5, 12);
    const V sixth = square(twelfth);
    const V available = falling(v, -19.58, 3.696);
    const V by_voltage = limited(7, 0.0045 * both_ways((e20 * e20).from(-20)));
    const V by_calcium = limited(7, 0.04 * both_ways(e7.from(4)));
    dy.ff = step.relax(y.ff, available, by_voltage);
    dy.ffp = step.relax(y.ffp, available, 0.4 * by_voltage);
    dy.fs = step.relax(y.fs, available, limited(1000, 3.5e-5 * (reciprocal(sixth * twelfth) + sixth)));
    dy.fcaf = step.relax(y.fcaf, available, by_calcium);
    dy.fcafp = step.relax(y.fcafp, available, 0.4 * by_calcium);
    dy.fcas = step.relax(y.fcas, available,
                         limited(100, 0.00012 * (constant_exp(5 / 3.0) * reciprocal(square(sixth)) + e7.value)));
    dy.jca = step.relax(y.jca, available, 1 / 75.0);
}

template <class V>
VIVACE_INLINE void rectifier_gates(const V& v, const V& k_o, const auto& y, auto& dy, const auto& step) {
    const V rapid = rising(v, -8.337, 6.789);
    dy.xrf =
        step.relax(y.xrf, rapid, limited(12.98, 0.3652 * growth(v, 31.66, 3.869) + 4.123e-5 * decay(v, 47.78, 20.38)));
    dy.xrs =
        step.relax(y.xrs, rapid, limited(1.865, 0.06629 * growth(v, 34.7, 7.355) + 1.128e-5 * decay(v, 29.74, 25.94)));

    const V slow = rising(v, -11.6, 8.932);
    dy.xs1 =
        step.relax(y.xs1, slow, limited(817.3, 2.326e-4 * growth(v, -48.28, 17.8) + 0.001292 * decay(v, -210, 230)));
    dy.xs2 = step.relax(y.xs2, slow, 0.01 * Exponential<V>::of(v, 20).from(50) + 0.0193 * decay(v, -66.54, 31));

    dy.xk1 = step.relax(y.xk1, rising((v + 2.5538 * k_o + 144.59) * reciprocal(1.5692 * k_o + 3.8115), 0, 1),
                        (decay(v, -127.2, 20.36) + growth(v, -236.8, 69.33)) * (1 / 122.2));
}

}  // namespace vivace::cardiac::ord
