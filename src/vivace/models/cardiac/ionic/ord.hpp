#pragma once

#include "vivace/models/cardiac/ionic/cell_step.hpp"
#include "vivace/models/cardiac/ionic/ionic_model.hpp"
#include "vivace/models/cardiac/ionic/ord_gates.hpp"
#include "vivace/models/cardiac/ionic/ord_transporters.hpp"

namespace vivace::cardiac {

/// The human ventricular cell of O'Hara, Virag, Varro and Rudy (2011), PLoS Comput. Biol. 7:e1002061, as a built-in
/// cell (see built_in_model.hpp). The equations are those of the paper's supplement. A name that ends in p belongs to
/// channels that CaMKII has phosphorylated. The parameters are an endocardial cell's; derive() has the layers' factors.
struct Ord {
    VIVACE_PARAMETERS(gNa = 75, gNaL = 0.0075, gto = 0.02, gCaL = 1e-4, gKr = 0.046, gKs = 0.0034, gK1 = 0.1908,
                      gbK = 0.003, gbNa = 3.75e-10, gbCa = 2.5e-8, gpCa = 0.0005, pNaK = 30, kNaCa = 0.0008, gRel = 1,
                      gUp = 1, K_o = 5.4, Na_o = 140, Ca_o = 1.8);
    VIVACE_STATE(V = -87, m = 0, hf = 1, hs = 1, j = 1, hsp = 1, jp = 1, mL = 0, hL = 1, hLp = 1, a = 0, iF = 1, iS = 1,
                 ap = 0, iFp = 1, iSp = 1, d = 0, ff = 1, fs = 1, fcaf = 1, fcas = 1, jca = 1, ffp = 1, fcafp = 1,
                 xrf = 0, xrs = 0, xs1 = 0, xs2 = 0, xk1 = 1, nca = 0, CaMKt = 0, Jrelnp = 0, Jrelp = 0, Na_i = 7,
                 Na_ss = 7, K_i = 145, K_ss = 145, Ca_i = 1e-4, Ca_ss = 1e-4, Ca_nsr = 1.2, Ca_jsr = 1.2);
    VIVACE_CURRENTS(INa, INaL, Ito, ICaL, ICaNa, ICaK, IKr, IKs, IK1, INaCa_i, INaCa_ss, INaK, IbNa, IbK, IbCa, IpCa);
    static constexpr int gate_count = 28;
    static constexpr unsigned resident_threads = 512;

    template <class T> struct Constants {
        T g_na, g_nal, g_to, p_ca, g_kr, g_ks, g_k1, g_bk, p_bna, p_bca, g_pca, p_nak, g_naca;
        T release, release_trigger, uptake, leak, calmodulin;
        T epi_recovery;  ///< by how much less time the transient outward current takes to recover
        T k_o, na_o, ca_o;
    };

    static void describe(CellDescription& cell) {
        cell.name = "ord";
        cell.title = "ORd";
        cell.conductances = {{"gNaL", "Late sodium current, of ord."},
                             {"gbK", "Background potassium current, of ord."},
                             {"gRel", "Calcium release from the reticulum, of ord and courtemanche."},
                             {"gUp", "Calcium uptake into it, of the same two."}};
        for (const char* name : {"gNa", "gto", "gCaL", "gKr", "gKs", "gK1", "gbNa", "gbCa", "gpCa", "pNaK", "kNaCa"})
            cell.conductances.push_back({name, ""});
        for (CellDescription::State& state : cell.states) {
            if (state.name.starts_with("Jrel")) state.unit = "mM/ms";
            if (state.name.find('_') != std::string::npos) state.unit = "mM";
        }
    }

    static Constants<double> derive(const Parameters<double>& p, WallLayer layer) {
        const auto factor = [&](double mid, double epi) {
            return layer == WallLayer::mid ? mid : layer == WallLayer::epi ? epi : 1;
        };
        return {.g_na = p.gNa,
                .g_nal = p.gNaL * factor(1, 0.6),
                .g_to = p.gto * factor(4, 4),
                .p_ca = p.gCaL * factor(2.5, 1.2),
                .g_kr = p.gKr * factor(0.8, 1.3) * std::sqrt(p.K_o / 5.4),
                .g_ks = p.gKs * factor(1, 1.4),
                .g_k1 = p.gK1 * factor(1.3, 1.2) * std::sqrt(p.K_o),
                .g_bk = p.gbK * factor(1, 0.6),
                .p_bna = p.gbNa,
                .p_bca = p.gbCa,
                .g_pca = p.gpCa,
                .p_nak = p.pNaK * factor(0.7, 0.9),
                .g_naca = p.kNaCa * factor(1.4, 1.1),
                .release = p.gRel,
                .release_trigger = 0.5 * 4.75 * factor(1.7, 1),
                .uptake = 0.004375 * p.gUp * factor(1, 1.3),
                .leak = 0.0039375 / 15 * p.gUp,
                .calmodulin = 0.05 * factor(1, 1.3),
                .epi_recovery = layer == WallLayer::epi ? 0.95 : 0,
                .k_o = p.K_o,
                .na_o = p.Na_o,
                .ca_o = p.Ca_o};
    }

    VIVACE_INLINE static void gates(const auto& y, const auto& p, auto& dy, const auto& step) {
        const auto v = min(max(y.V, -200), 200);  // every gate has long saturated, and a float would overflow
        ord::sodium_gates(v, y, dy, step);
        ord::transient_outward_gates(v, p.epi_recovery, y, dy, step);
        ord::calcium_gates(v, y, dy, step);
        ord::rectifier_gates(v, p.k_o, y, dy, step);
    }

    template <class V>
    VIVACE_INLINE static void rates(const State<V>& y, const Constants<V>& p, State<V>& dy, const auto& step) {
        using kinetics::fraction;
        const V bound = 0.05 * (1 - y.CaMKt) * fraction(y.Ca_ss, 0.0015);
        dy.CaMKt = 0.05 * bound * (bound + y.CaMKt) - 0.00068 * y.CaMKt;
        const V phosphorylated = fraction(bound + y.CaMKt, 0.15);

        auto& i = step.currents;
        const V conductance = ohmic_currents(y, p, phosphorylated, i);
        permeation_currents(y, p, phosphorylated, i);
        const ord::Exchanger<V> exchanger(y.V, p.na_o, p.ca_o);
        i.INaCa_i = 0.8 * p.g_naca * exchanger.flux(y.Na_i, y.Ca_i);
        i.INaCa_ss = 0.2 * p.g_naca * exchanger.flux(y.Na_ss, y.Ca_ss);
        i.INaK = p.p_nak * ord::pump_flux(y.V, y.Na_i, y.K_i, p.na_o, p.k_o);
        i.IpCa = p.g_pca * fraction(y.Ca_i, 0.0005);

        const V sodium = i.INa + i.INaL + i.IbNa;
        const V potassium = i.Ito + i.IKr + i.IKs + i.IK1 + i.IbK - step.stimulus;
        const V charging =
            -(sodium + potassium + i.ICaL + i.ICaNa + i.ICaK + i.INaCa_i + i.INaCa_ss + i.INaK + i.IbCa + i.IpCa);
        dy.V = step.voltage(charging, conductance, step.back.V);
        const V damping = step.is_midpoint ? charging - dy.V : V(-0.0);  // which the inward rectifier mostly supplies
        i.IK1 += damping;

        const auto spread = [&](const V& in_subspace, const V& in_myoplasm, const V& gap, const V& back_ss,
                                const V& back_i) {
            constexpr double rate = 0.5;  // 1/ms
            return step.exchange({in_subspace * -(per_current / subspace) - rate * gap, rate, back_ss},
                                 {in_myoplasm * -(per_current / myoplasm) + (rate * subspace / myoplasm) * gap,
                                  rate * subspace / myoplasm, back_i});
        };
        const auto na = spread(i.ICaNa + 3 * i.INaCa_ss, sodium + 3 * (i.INaCa_i + i.INaK), y.Na_ss - y.Na_i,
                               step.back.Na_ss, step.back.Na_i);
        const auto k = spread(i.ICaK, potassium + damping - 2 * i.INaK, y.K_ss - y.K_i, step.back.K_ss, step.back.K_i);
        dy.Na_ss = na[0];
        dy.Na_i = na[1];
        dy.K_ss = k[0];
        dy.K_i = k[1];
        calcium_cycle(y, p, phosphorylated, dy, step);
    }

private:
    // Volumes, as shares of a cylinder 100 um long and 11 um in radius.
    static constexpr double myoplasm = 0.68, subspace = 0.02, network = 0.0552, junction = 0.0048;
    /// mM/ms in the whole cell for a current of 1 pA/pF. The membrane's area is twice the cylinder's.
    static constexpr double per_current = 4 * (0.0011 + 0.01) / (1000 * 0.0011 * 0.01) / ord::faraday;

    template <class V>
    VIVACE_INLINE static V mix(const V& plain, const V& other, const std::type_identity_t<V>& share) {
        return multiply_add(share, other - plain, plain);
    }

    /// Returns their slope in the voltage.
    template <class V>
    VIVACE_INLINE static V ohmic_currents(const State<V>& y, const Constants<V>& p, const V& phosphorylated,
                                          Currents<V>& i) {
        using namespace kinetics;
        const V& v = y.V;
        const V over_na = v + ord::rt_f * math::log(y.Na_i * reciprocal(p.na_o));  // V less each reversal potential
        const V over_k = v + ord::rt_f * math::log(y.K_i * reciprocal(p.k_o));
        const V over_ks = v + ord::rt_f * math::log((y.K_i + 0.01833 * y.Na_i) * reciprocal(p.k_o + 0.01833 * p.na_o));

        const V fast =
            p.g_na * cube(y.m) * mix(mix(y.hf, y.hs, 0.01) * y.j, mix(y.hf, y.hsp, 0.01) * y.jp, phosphorylated);
        const V late = p.g_nal * y.mL * mix(y.hL, y.hLp, phosphorylated);
        const V quickly = falling(v, 213.6, 151.2);
        const V transient =
            p.g_to * mix(y.a * mix(y.iS, y.iF, quickly), y.ap * mix(y.iSp, y.iFp, quickly), phosphorylated);
        const V rapid = p.g_kr * mix(y.xrs, y.xrf, falling(v, -54.81, 38.21)) *
                        reciprocal((1 + growth(v, -55, 75)) * (1 + growth(v, 10, 30)));
        const V slow =
            p.g_ks * y.xs1 * y.xs2 * (1 + 0.6 * reciprocal(1 + math::exp(-1.4 * math::log(y.Ca_i * (1 / 3.8e-5)))));
        const V unblocked = falling(v - 2.6 * p.k_o, -105.8, 9.493);
        const V rectifier = p.g_k1 * y.xk1 * unblocked;
        const V background = p.g_bk * rising(v, 14.48, 18.34);

        i.INa = fast * over_na;
        i.INaL = late * over_na;
        i.Ito = transient * over_k;
        i.IKr = rapid * over_k;
        i.IKs = slow * over_ks;
        i.IK1 = rectifier * over_k;
        i.IbK = background * over_k;
        return fast + late + transient + rapid + slow + background + rectifier - i.IK1 * (1 - unblocked) * (1 / 9.493);
    }

    /// Those of Goldman, Hodgkin and Katz's form, z F B(u) (inside exp(u) - outside) with u = z V F / RT.
    template <class V>
    VIVACE_INLINE static void permeation_currents(const State<V>& y, const Constants<V>& p, const V& phosphorylated,
                                                  Currents<V>& i) {
        const V u = y.V * (1 / ord::rt_f);
        const V single = kinetics::bernoulli(u);
        const V twice = 2 * square(single) * reciprocal(2 * single + u);  // B(2u)
        const auto monovalent = [&](const V& inside, const V& outside) {
            return ord::faraday * (single * (inside - outside) + inside * u);
        };
        const auto calcium = [&](const V& inside) {
            return (2 * ord::faraday) * (twice * (inside - 0.341 * p.ca_o) + 2 * inside * u);
        };
        const V quickly = 0.3 + 0.6 * kinetics::falling(y.V, 10, 10);
        const auto available = [&](const V& by_voltage, const V& by_calcium) {
            return mix(mix(y.fs, by_voltage, 0.6), y.jca * mix(y.fcas, by_calcium, quickly), y.nca);
        };
        const V open = p.p_ca * y.d * mix(available(y.ff, y.fcaf), 1.1 * available(y.ffp, y.fcafp), phosphorylated);
        i.ICaL = open * calcium(y.Ca_ss);
        i.ICaNa = (0.00125 * 0.75) * open * monovalent(y.Na_ss, p.na_o);
        i.ICaK = (3.574e-4 * 0.75) * open * monovalent(y.K_ss, p.k_o);
        i.IbNa = p.p_bna * monovalent(y.Na_i, p.na_o);
        i.IbCa = p.p_bca * calcium(y.Ca_i);
    }

    template <class V>
    VIVACE_INLINE static void calcium_cycle(const State<V>& y, const Constants<V>& p, const V& phosphorylated,
                                            State<V>& dy, const auto& step) {
        using kinetics::fraction;
        using kinetics::free_share;
        const auto& i = step.currents;
        const V occupancy = square(square(fraction(y.Ca_ss, 0.002)));
        dy.nca = step.relax(y.nca + step.back.nca, fraction(occupancy, 0.001 * y.jca), y.jca);

        const V triggered = -p.release_trigger * i.ICaL * fraction(square(square(square(y.Ca_jsr * (1 / 1.5)))), 1);
        const V promptness = (1 + 0.0123 * reciprocal(y.Ca_jsr)) * (1 / 4.75);
        dy.Jrelnp = step.relax(y.Jrelnp + step.back.Jrelnp, triggered, min(abs(promptness), 1000));
        dy.Jrelp = step.relax(y.Jrelp + step.back.Jrelp, 1.25 * triggered, min(0.8 * abs(promptness), 1000));
        const V release = p.release * mix(y.Jrelnp, y.Jrelp, phosphorylated);
        const V uptake = p.uptake * mix(fraction(y.Ca_i, 0.00092), 2.75 * fraction(y.Ca_i, 0.00075), phosphorylated) -
                         p.leak * y.Ca_nsr;
        const V refill = 0.01 * (y.Ca_nsr - y.Ca_jsr);
        const V spread = 5 * (y.Ca_ss - y.Ca_i);

        const auto subspace_share = [](const V& ca) { return free_share(ca, 0.047, 0.00087, 1.124, 0.0087); };
        const auto myoplasm_share = [&](const V& ca) { return free_share(ca, p.calmodulin, 0.00238, 0.07, 0.0005); };
        const auto junction_share = [](const V& ca) { return free_share(ca, 10, 0.8); };
        const V in_subspace = subspace_share(y.Ca_ss);
        const V in_myoplasm = myoplasm_share(y.Ca_i);
        const V in_junction = junction_share(y.Ca_jsr);
        const V to_subspace =
            (i.INaCa_ss - 0.5 * i.ICaL) * (per_current / subspace) + release * (junction / subspace) - spread;
        const V to_myoplasm = (i.INaCa_i - 0.5 * (i.IpCa + i.IbCa)) * (per_current / myoplasm) -
                              uptake * (network / myoplasm) + spread * (subspace / myoplasm);
        const auto mean =
            step.exchange({in_subspace * to_subspace, 5 * in_subspace, step.back.Ca_ss},
                          {in_myoplasm * to_myoplasm, (5 * subspace / myoplasm) * in_myoplasm, step.back.Ca_i});
        dy.Ca_ss = step.buffered(mean[0], y.Ca_ss + step.back.Ca_ss, in_subspace, subspace_share);
        dy.Ca_i = step.buffered(mean[1], y.Ca_i + step.back.Ca_i, in_myoplasm, myoplasm_share);
        dy.Ca_jsr =
            step.buffered(in_junction * (refill - release), y.Ca_jsr + step.back.Ca_jsr, in_junction, junction_share);
        dy.Ca_nsr = uptake - refill * (junction / network);
    }
};

}  // namespace vivace::cardiac
