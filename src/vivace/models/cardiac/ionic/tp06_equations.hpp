#pragma once

// The human ventricular cell of ten Tusscher and Panfilov (2006), with the constants of its CellML version.
// Units: ms, mV, mM; currents in pA/pF, which is mV/ms. V is a Batch; `parameter[p]` gives one for each Parameter.

#include <array>

#include "vivace/models/cardiac/ionic/kinetics.hpp"

namespace vivace::cardiac::tp06 {

using namespace kinetics;

enum State { m, h, j, xr1, xr2, xs, d, f, f2, s, r, f_cass, ryr, ca_i, ca_sr, ca_ss, na_i, k_i, state_count };
inline constexpr int voltage_gates = f_cass;  // the states before this one depend on the voltage alone

// In single precision a step's change of sodium or potassium is below the spacing of numbers near 10 or 137 mM.
// Those two states are therefore offsets from the parameters na_base and k_base.
enum Parameter {
    g_na,
    g_k1,
    g_kr,
    g_ks,
    g_to,
    g_cal,
    g_bna,
    g_bca,
    g_pk,
    g_pca,
    p_nak,
    k_naca,
    is_endo,
    na_base,
    k_base,
    ca_o,
    per_na_o,  // 1 over what is outside, for each reversal potential
    per_k_o,
    per_ks_o,
    per_ca_o,
    outward_sodium,  // the exchanger's 2.5 [Na]o^3
    parameter_count
};

template <class V> using States = std::array<V, state_count>;

/// What differs between endo, mid and epi cells, with their initial states.
struct Variant {
    double g_ks, g_to, sodium, potassium;
    struct {
        double voltage;
        States<double> states;
    } initial;
};

// clang-format off
inline constexpr std::array<Variant, 3> variants{{
    {0.392, 0.073, 10.355, 138.4,  {-86.709, {0.00155, 0.7573, 0.7225, 0.00448, 0.476, 0.0087, 3.164e-5, 0.8009, 0.9778,
                                              0.3212, 2.235e-8, 0.9953, 0.9068, 0.00013, 3.715, 0.00036}}},
    {0.098, 0.294, 10.132, 138.52, {-85.423, {0.00165, 0.749, 0.6788, 0.0165, 0.473, 0.0174, 3.288e-5, 0.7026, 0.9526,
                                              0.999998, 2.347e-8, 0.9942, 0.8978, 0.000153, 4.272, 0.00042}}},
    {0.392, 0.294, 8.604, 136.89,  {-85.23,  {0.00172, 0.7444, 0.7045, 0.00621, 0.4712, 0.0095, 3.373e-5, 0.7888, 0.9755,
                                              0.999998, 2.42e-8, 0.9953, 0.9073, 0.000126, 3.64, 0.00036}}}}};
// clang-format on

inline constexpr double faraday = 96485.3415;
inline constexpr double rt_f = 8314.472 * 310 / faraday;
inline constexpr double cytoplasm = 0.016404, reticulum = 0.001094, subspace = 0.00005468;  // volumes
/// mM/ms in the cytoplasm for a current of 1 pA/pF.
inline constexpr double per_current = 0.185 / (cytoplasm * faraday);

/// Calls `relax(gate, steady, rate)` for each voltage gate, which obeys dw/dt = rate (steady - w).
template <class V, class Parameters, class Relax>
VIVACE_INLINE void voltage_gate_kinetics(const V& voltage, const Parameters& parameter, const Relax& relax) {
    using math::exp;
    const V v = min(max(voltage, -300), 300);  // every gate has long saturated, and a float would overflow
    const auto e120 = Exponential<V>::of(v, 120);
    const auto e60 = e120 * e120;
    const auto e30 = e60 * e60;
    const auto e20 = e30 * e60;
    const auto e15 = e30 * e30;
    const auto e10 = e20 * e20;
    const auto e6 = e10 * e15;
    const auto e5 = e10 * e10;
    const auto e14 = Exponential<V>::of(v, 14);
    const auto e7 = e14 * e14;

    relax(m, square(rising(v, -56.86, 9.03)),
          10 * reciprocal(e5.rising(-60) * (e5.falling(-35) + falling(v, 50, 200))));

    // The rates of h and j jump at -40 mV. A whole batch is usually on one side.
    const auto low = v < -40;
    V h_rate = 0;
    V j_rate = 0;
    if (any(!low)) {
        h_rate = (0.77 / 0.13) * rising(v, -10.66, 11.1);
        j_rate = 0.6 * exp(0.057 * v) * e10.rising(-32);
    }
    if (any(low)) {
        h_rate =
            select(low, 0.057 * exp((v + 80) * (-1 / 6.8)) + 2.7 * exp(0.079 * v) + 310000 * exp(0.3485 * v), h_rate);
        const V opening =
            (-25428 * exp(0.2444 * v) - 6.948e-6 * exp(-0.04391 * v)) * (v + 37.78) * falling(v, -79.23, 1 / 0.311);
        j_rate = select(low, opening + 0.02424 * exp(-0.01052 * v) * rising(v, -40.14, 1 / 0.1378), j_rate);
    }
    const V available = square(falling(v, -71.55, 7.43));
    relax(h, available, h_rate);
    relax(j, available, j_rate);

    relax(xr1, e7.rising(-26), (1 / 2700.0) * (1 + reciprocal(e10.from(-45))) * (1 + exp((v + 30) * (1 / 11.5))));
    relax(xr2, (e30 * e120).falling(-88), (1 / 3.36) * (1 + reciprocal(e20.from(-60))) * (1 + e20.from(60)));
    relax(xs, e14.rising(-5), reciprocal(1400 * sqrt(e6.rising(5)) * e15.falling(35) + 80));
    relax(d, (e15 * e15).rising(-8),
          reciprocal((1.4 * rising(v, -35, 13) + 0.25) * 1.4 * e5.falling(-5) + e20.rising(50)));
    const V recovery = e10.falling(-30);
    relax(f, e7.falling(-20), reciprocal(1102.5 * bell(v, -27, 225) + 200 * e10.rising(13) + 180 * recovery + 20));
    relax(f2, 0.67 * e7.falling(-35) + 0.33, reciprocal(562 * bell(v, -27, 240) + 31 * e10.rising(25) + 80 * recovery));
    relax(r, e6.rising(20), reciprocal(9.5 * bell(v, -40, 1800) + 0.8));

    const auto endo = parameter[is_endo] != 0;
    V s_time = 0;
    if (any(!endo)) s_time = 85 * bell(v, -45, 320) + 5 * e5.falling(20) + 3;
    if (any(endo)) s_time = select(endo, 1000 * bell(v, -67, 1000) + 8, s_time);
    relax(s, reciprocal(1 + select(endo, e5.from(-28), e5.from(-20))), reciprocal(s_time));
}

/// The same for the one gate that follows calcium.
template <class V, class Relax>
VIVACE_INLINE void calcium_gate_kinetics(const V& subspace_calcium, const Relax& relax) {
    const V q = reciprocal(1 + square(20 * subspace_calcium));
    relax(f_cass, 0.6 * q + 0.4, reciprocal(80 * q + 2));
}

/// What derivatives() finds on its way. A kernel that has no use for them pays nothing.
template <class V> struct Details {
    V i_na, i_k1, i_kr, i_ks, i_to, i_cal, i_bna, i_bca, i_pk, i_pca, i_nak, i_naca;
    V conductance;   ///< the slope of the ohmic currents in the voltage
    V release_gain;  ///< 1/ms
};

/// Returns dV/dt without a stimulus, and sets dy/dt for the states after the gates.
template <class V, class Parameters>
VIVACE_INLINE V derivatives(const V& v, const States<V>& y, const Parameters& parameter, States<V>& dy,
                            Details<V>& details) {
    using math::exp;
    using math::log;
    const V sodium = parameter[na_base] + y[na_i];
    const V potassium = parameter[k_base] + y[k_i];
    const V over_na = v + rt_f * log(sodium * parameter[per_na_o]);  // V less each reversal potential
    const V over_k = v + rt_f * log(potassium * parameter[per_k_o]);
    const V over_ks = v + rt_f * log((potassium + 0.03 * sodium) * parameter[per_ks_o]);
    const V over_ca = v + (rt_f / 2) * log(y[ca_i] * parameter[per_ca_o]);

    const V fast_sodium = parameter[g_na] * cube(y[m]) * y[h] * y[j];
    const V i_na = (fast_sodium + parameter[g_bna]) * over_na;

    const V open = 0.1 * falling(over_k, 200, 1 / 0.06);
    const V steep = exp(0.1 * (over_k - 10));
    const V closing = 3 * exp(0.0002 * (over_k + 100)) + steep;
    const V onset = rising(over_k, 0, 2);
    const V unblocked = fraction(open, closing * onset);
    const V rectifier = parameter[g_k1] * unblocked;
    const V rapid = parameter[g_kr] * y[xr1] * y[xr2];
    const V transient = parameter[g_to] * y[r] * y[s];
    const V plateau = parameter[g_pk] * rising(v, 25, 5.98);
    const V slow = parameter[g_ks] * square(y[xs]);
    const V i_k = (rectifier + rapid + transient + plateau) * over_k + slow * over_ks;

    const V z = (v - 15) * (2 / rt_f);
    const V inside = 0.25 * y[ca_ss];
    const V driving = bernoulli(z) * (inside - parameter[ca_o]) + inside * z;  // B(z) (inside exp(z) - outside)
    const V i_cal = parameter[g_cal] * y[d] * y[f] * y[f2] * y[f_cass] * (2 * faraday) * driving;
    const V i_pca = parameter[g_pca] * fraction(y[ca_i], 0.0005);
    const V i_ca = parameter[g_bca] * over_ca + i_pca;

    const V tenth = exp(v * (-0.1 / rt_f));
    const V whole = square(square(square(tenth)) * tenth);
    const V inward = exp(v * (-0.65 / rt_f));  // and exp(0.35 V/RTF) is this over the whole
    const V i_nak = parameter[p_nak] * sodium * reciprocal((sodium + 40) * (1 + 0.1245 * tenth + 0.0353 * whole));
    const V i_naca = parameter[k_naca] * inward *
                     (parameter[ca_o] * cube(sodium) - parameter[outward_sodium] * whole * y[ca_i]) *
                     reciprocal((1 + 0.1 * inward) * whole);

    const V load = 2.5 - 1.5 * fraction(square(y[ca_sr]), square(1.5));
    const V release_gain = 0.102 * y[ryr] * fraction(0.15 * square(y[ca_ss]), 0.06 * load);
    const V release = release_gain * (y[ca_sr] - y[ca_ss]);
    const V uptake = 0.006375 * fraction(square(y[ca_i]), square(0.00025));
    const V leak = 0.00036 * (y[ca_sr] - y[ca_i]);
    const V transfer = 0.0038 * (y[ca_ss] - y[ca_i]);

    dy[ryr] = -0.045 * load * y[ca_ss] * y[ryr] + 0.005 * (1 - y[ryr]);
    dy[ca_i] = ((leak - uptake) * (reticulum / cytoplasm) + transfer - (i_ca - 2 * i_naca) * (per_current / 2)) *
               free_share(y[ca_i], 0.2, 0.001);
    dy[ca_sr] = (uptake - release - leak) * free_share(y[ca_sr], 10, 0.3);
    dy[ca_ss] = (release * (reticulum / subspace) - (i_cal * (per_current / 2) + transfer) * (cytoplasm / subspace)) *
                free_share(y[ca_ss], 0.4, 0.00025);
    dy[na_i] = (i_na + 3 * (i_nak + i_naca)) * -per_current;
    dy[k_i] = (i_k - 2 * i_nak) * -per_current;

    const V blocking = (1 - unblocked) * (0.06 + 0.5 * (1 - onset) + 0.1 * steep * reciprocal(closing));  // 1/mV
    details = {.i_na = fast_sodium * over_na,
               .i_k1 = rectifier * over_k,
               .i_kr = rapid * over_k,
               .i_ks = slow * over_ks,
               .i_to = transient * over_k,
               .i_cal = i_cal,
               .i_bna = parameter[g_bna] * over_na,
               .i_bca = parameter[g_bca] * over_ca,
               .i_pk = plateau * over_k,
               .i_pca = i_pca,
               .i_nak = i_nak,
               .i_naca = i_naca,
               .conductance = fast_sodium + rectifier * (1 - blocking * over_k) + rapid + transient + plateau + slow,
               .release_gain = release_gain};
    return -(i_na + i_k + i_cal + i_ca + i_nak + i_naca);
}

template <class V, class Parameters>
VIVACE_INLINE V derivatives(const V& v, const States<V>& y, const Parameters& parameter, States<V>& dy) {
    Details<V> unwanted;
    return derivatives(v, y, parameter, dy, unwanted);
}

}  // namespace vivace::cardiac::tp06
