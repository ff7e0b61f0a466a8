#pragma once

// The dissolved species settle in minutes while the tissue moves in days, so each solves -D lap c + a c = s.

#include "vivace/models/tumor/tissue.hpp"

namespace vivace::tumor {

/// In the order of solving: each needs only earlier ones, unless the bicarbonate runs out. Nothing depends on the
/// last two.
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

/// The absorption a (1/day) and the source s of one solute.
template <class Real> struct Reactions {
    using Lane = Real;
    Constants c;
    Solute solute;
    Real stirring;  ///< of a medium: it exchanges as this density of vessels would
    TissueView<Real> tissue;
    Solutes<Real> levels;
    View<Real> absorption, source;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        using V = Batch<Real, N>;
        const Fractions<V> solid = tissue(at);
        const V vessels = c.growth.law == Growth::Law::greenspan ? solid.host() : at(tissue.blood);
        const auto breathing = [&] {
            return c.oxygen.tumor_uptake * solid.viable + c.oxygen.host_uptake * solid.host();
        };
        const auto respiration = [&] { return breathing() * positive(at(levels[oxygen])); };
        const auto fermenting_freely = [&] {
            const V spared = (1 - V(c.glucose.aerobic_share)) * saturating(at(levels[oxygen]), c.glucose.oxygen_half);
            return c.glucose.fermentation * solid.viable * (1 - spared);
        };
        const auto buffered = [&] { return min(positive(at(levels[bicarbonate])) / c.glucose.buffer_limit, V(1)); };
        const auto fermenting = [&] { return fermenting_freely() * buffered(); };
        const auto acid = [&](const V& rate) { return 2 * rate * positive(at(levels[glucose])); };

        V a = 0;
        V s = 0;
        const V supply = vessels + stirring * positive(solid.host());
        const auto exchange = [&](const Exchanged& with, const V& uptake, const V& production) {
            a = with.vessel_exchange * supply + uptake;
            s = with.vessel_exchange * supply * with.blood_level + production;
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
                exchange(c.lactate, 0, acid(fermenting()));
                break;
            case bicarbonate: {  // Newton's linearization: below the limit, the sink is of first order
                const V demand = acid(fermenting_freely());
                const auto scarce = at(levels[bicarbonate]) < c.glucose.buffer_limit;
                exchange(c.bicarbonate, select(scarce, demand / c.glucose.buffer_limit, V(0)),
                         select(scarce, V(0), -demand));
                break;
            }
            case carbon_dioxide:
                exchange(c.carbon_dioxide, 0, respiration() + acid(fermenting()));
                break;
            case growth_factor:
                secrete(c.growth_factor);
                break;
            case enzyme:
                secrete(c.enzyme);
                break;
            case angiogenic_factor:
                s = c.angiogenic_factor.secretion * solid.viable *
                    (1 - ramp(at(levels[oxygen]), c.angiogenic_factor.hypoxia));
                a = s + c.angiogenic_factor.decay + c.angiogenic_factor.vessel_uptake * vessels;
                break;
            case drug:
                s = c.drug_delivery.vessel_exchange * supply;
                a = s + c.drug_delivery.tumor_uptake * solid.viable + c.drug_delivery.host_uptake * solid.host();
                break;
            default:
                const V tumor_share = solid.tumor() / solid.cells();
                const V leak =
                    vessels * (c.fluid.normal_leak + (c.fluid.tumor_leak - c.fluid.normal_leak) * tumor_share);
                a = leak + c.fluid.drainage * at(tissue.lymph);
                s = leak * c.fluid.vessel_pressure;
        }
        at.set(absorption, a);
        at.set(source, s);
    }
};

/// Sums what a solute lacks of a limit.
template <class Real> struct Deficit {
    using Lane = Real;
    Input<Real> level;
    Real limit;

    template <int N> VIVACE_INLINE Terms<Batch<Real, N>, 1, 0> operator()(const Voxels<Real, N>& at) const {
        return {{positive(limit - at(level))}, {}};
    }
};

}  // namespace vivace::tumor
