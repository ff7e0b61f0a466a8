#pragma once

// The dissolved species settle in minutes while the tissue moves in days, so each solves -D lap c + a c = s.

#include "vivace/models/tumor/tissue.hpp"

namespace vivace::tumor {

/// In the order of solving: each needs only earlier ones. Nothing depends on the last two.
enum Solute {
    oxygen,
    glucose,
    bicarbonate,
    carbon_dioxide,
    growth_factor,
    angiogenic_factor,
    enzyme,
    drug,  ///< relative to its plasma level
    lactate,
    fluid_pressure,
    solute_count
};

inline constexpr std::array<const char*, solute_count> solute_names{
    "oxygen", "glucose", "bicarbonate", "carbon_dioxide", "growth_factor", "angiogenic_factor",
    "enzyme", "drug",    "lactate",     "fluid_pressure"};

/// Those that a case does not need are null.
template <class Real> using Solutes = std::array<View<Real>, solute_count>;

/// The absorption a and the source s of one solute.
template <class Real> struct Reactions {
    using Lane = Real;
    Constants c;
    Solute solute;
    TissueView<Real> tissue;
    Input<Real> oxygen_level, glucose_level;
    View<Real> absorption, source;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        using V = Batch<Real, N>;
        const Fractions<V> solid = tissue(at);
        const V vessels = c.growth.law == Growth::Law::greenspan ? solid.host() : at(tissue.blood);
        const auto breathing = [&] {
            return c.oxygen.tumor_uptake * solid.viable + c.oxygen.host_uptake * solid.host();
        };
        const auto respiration = [&] { return breathing() * positive(at(oxygen_level)); };
        const auto fermenting = [&] {
            const V spared = (1 - V(c.glucose.aerobic_share)) * saturating(at(oxygen_level), c.glucose.oxygen_half);
            return c.glucose.fermentation * solid.viable * (1 - spared);
        };
        const auto acid = [&] { return 2 * fermenting() * positive(at(glucose_level)); };

        V a = 0;
        V s = 0;
        const auto exchange = [&](const Exchanged& with, const V& uptake, const V& production) {
            a = with.vessel_exchange * vessels + uptake;
            s = with.vessel_exchange * vessels * with.blood_level + production;
        };
        const auto secrete = [&](const Secreted& signal) {
            s = signal.secretion * (solid.viable + signal.myofibroblast_share * at(tissue.myofibroblasts));
            a = s + signal.decay;
        };
        switch (solute) {
            case oxygen:
                exchange(c.oxygen, breathing(), 0);
                break;
            case glucose:
                exchange(c.glucose,
                         fermenting() + respiration() / (c.glucose.oxygen_per_glucose * c.glucose.blood_level), 0);
                break;
            case lactate:
                exchange(c.lactate, 0, acid());
                break;
            case bicarbonate:
                exchange(c.bicarbonate, 0, -acid());
                break;
            case carbon_dioxide:
                exchange(c.carbon_dioxide, 0, respiration() + acid());
                break;
            case growth_factor:
                secrete(c.growth_factor);
                break;
            case enzyme:
                secrete(c.enzyme);
                break;
            case angiogenic_factor:
                s = c.angiogenic_factor.secretion * solid.viable *
                    (1 - ramp(at(oxygen_level), c.angiogenic_factor.hypoxia));
                a = s + c.angiogenic_factor.decay + c.angiogenic_factor.vessel_uptake * vessels;
                break;
            case drug:
                s = c.drug_delivery.vessel_exchange * vessels;
                a = s + c.drug_delivery.tumor_uptake * solid.viable + c.drug_delivery.host_uptake * solid.host();
                break;
            default:
                const V tumor_share = solid.tumor() / max(1 - solid.matrix, V(1e-6));
                const V leak =
                    vessels * (c.fluid.normal_leak + (c.fluid.tumor_leak - c.fluid.normal_leak) * tumor_share);
                a = leak + c.fluid.drainage * at(tissue.lymph);
                s = leak * c.fluid.vessel_pressure;
        }
        at.set(absorption, a);
        at.set(source, s);
    }
};

}  // namespace vivace::tumor
