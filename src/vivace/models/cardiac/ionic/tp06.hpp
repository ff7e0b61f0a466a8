#pragma once

#include "vivace/models/cardiac/ionic/cell_step.hpp"
#include "vivace/models/cardiac/ionic/ionic_model.hpp"
#include "vivace/models/cardiac/ionic/tp06_step.hpp"

namespace vivace::cardiac {

/// The human ventricular cell of ten Tusscher and Panfilov (2006), as a built-in cell (see built_in_model.hpp).
/// The parameters are an epicardial cell's: a mid cell has a quarter of its gKs, and an endocardial one of its gto.
template <bool Generalized> struct Tp06With : Tp06Step<Generalized> {
    VIVACE_PARAMETERS(gNa = 14.838, gK1 = 5.405, gKr = 0.153, gKs = 0.392, gto = 0.294, gCaL = 3.98e-5, gbNa = 0.00029,
                      gbCa = 0.000592, gpK = 0.0146, gpCa = 0.1238, pNaK = 2.724, kNaCa = 1000, K_o = 5.4, Na_o = 140,
                      Ca_o = 2);
    // Their starting values and bases differ between the layers, and are in tp06::variants.
    VIVACE_STATE(V, m, h, j, Xr1, Xr2, Xs, d, f, f2, s, r, fCass, R_prime, Ca_i, Ca_SR, Ca_ss, Na_i, K_i);
    VIVACE_CURRENTS(INa, IK1, IKr, IKs, Ito, ICaL, IbNa, IbCa, IpK, IpCa, INaK, INaCa);
    static constexpr int gate_count = tp06::voltage_gates;
    static constexpr unsigned resident_threads = Generalized ? 512 : 1024;
    using Grl1 = Tp06With<true>;

    static void describe(CellDescription& cell) {
        cell.name = "tp06";
        cell.title = "TP06";
        cell.has_every_method = true;
        cell.conductances = {{"gNa", "Fast sodium current."},
                             {"gK1", "Inward rectifier."},
                             {"gKr", "Rapid delayed rectifier (hERG)."},
                             {"gKs", "Slow delayed rectifier."},
                             {"gto", "Transient outward current."},
                             {"gCaL", "L-type calcium current."},
                             {"gbNa", "Background sodium current."},
                             {"gbCa", "Background calcium current."},
                             {"gpK", "Plateau potassium current."},
                             {"gpCa", "Calcium pump."},
                             {"pNaK", "Sodium-potassium pump."},
                             {"kNaCa", "Sodium-calcium exchanger."}};
        for (CellDescription::State& state : cell.states) state.stored_as = state.name;
        for (int k = tp06::ca_i; k < tp06::state_count; ++k) cell.states[k].unit = "mM";
        cell.limits.resting_time = 1.6;
        cell.variants.clear();
        for (const tp06::Variant& variant : tp06::variants) {
            const auto& [voltage, states] = variant.initial;
            std::vector<double> bases(tp06::state_count);
            bases[tp06::na_i] = variant.sodium;
            bases[tp06::k_i] = variant.potassium;
            cell.variants.push_back({.initial = {voltage, {states.begin(), states.end()}}, .bases = bases});
        }
    }

    static std::array<double, tp06::parameter_count> derive(const Parameters<double>& p, WallLayer layer) {
        const tp06::Variant& variant = tp06::variants.at(static_cast<std::size_t>(layer));
        const tp06::Variant& epi = tp06::variants.back();
        const double by_potassium = std::sqrt(p.K_o / 5.4);
        return {p.gNa,
                p.gK1 * by_potassium,
                p.gKr * by_potassium,
                p.gKs / epi.g_ks * variant.g_ks,
                p.gto / epi.g_to * variant.g_to,
                p.gCaL,
                p.gbNa,
                p.gbCa,
                p.gpK,
                p.gpCa,
                p.pNaK * p.K_o / (p.K_o + 1),
                p.kNaCa / ((cube(87.5) + cube(p.Na_o)) * (1.38 + p.Ca_o)),
                layer == WallLayer::endo ? 1.0 : 0.0,
                variant.sodium,
                variant.potassium,
                p.Ca_o,
                1 / p.Na_o,
                1 / p.K_o,
                1 / (p.K_o + 0.03 * p.Na_o),
                1 / p.Ca_o,
                2.5 * cube(p.Na_o)};
    }

    // Tp06Step is the fixed step. These two serve the adaptive one, and the currents.

    template <class V> VIVACE_INLINE static void gates(const State<V>& y, const V* p, State<V>& dy, const auto& step) {
        tp06::voltage_gate_kinetics(y.V, p, [&](int gate, const V& steady, const V& rate) {
            reinterpret_cast<V*>(&dy)[gate + 1] = step.relax(plugin::members<V>(y)[gate + 1], steady, rate);
        });
    }

    template <class V> VIVACE_INLINE static void rates(const State<V>& y, const V* p, State<V>& dy, const auto& step) {
        using namespace tp06;
        States<V> states;
        plugin::unrolled<state_count>([&](int k) { states[k] = plugin::members<V>(y)[k + 1]; });
        States<V> rate;
        Details<V> found;
        const V charging = derivatives(y.V, states, p, rate, found) + step.stimulus;
        dy.V = step.voltage(charging, found.conductance, step.back.V);
        const V damping = charging - dy.V;  // which the inward rectifier mostly supplies
        step.currents = {found.i_na,  found.i_k1 + damping, found.i_kr, found.i_ks,  found.i_to,  found.i_cal,
                         found.i_bna, found.i_bca,          found.i_pk, found.i_pca, found.i_nak, found.i_naca};

        calcium_gate_kinetics(y.Ca_ss, [&](int /*gate*/, const V& steady, const V& speed) {
            dy.fCass = step.relax(y.fCass + step.back.fCass, steady, speed);
        });
        dy.R_prime = rate[ryr];
        const V subspace_share = free_share(y.Ca_ss, 0.4, 0.00025);
        const auto released =
            step.exchange({rate[ca_sr], found.release_gain * free_share(y.Ca_SR, 10, 0.3), step.back.Ca_SR},
                          {rate[ca_ss], found.release_gain * (reticulum / subspace) * subspace_share, step.back.Ca_ss});
        const auto spread =
            step.exchange({released[1], (0.0038 * cytoplasm / subspace) * subspace_share, step.back.Ca_ss},
                          {rate[ca_i], 0.0038 * free_share(y.Ca_i, 0.2, 0.001), step.back.Ca_i});
        dy.Ca_SR = released[0];
        dy.Ca_ss = spread[0];
        dy.Ca_i = spread[1];
        dy.Na_i = rate[na_i];
        dy.K_i = rate[k_i] + (step.stimulus - damping) * per_current;
    }
};

using Tp06 = Tp06With<false>;

}  // namespace vivace::cardiac
