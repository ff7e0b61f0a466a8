#pragma once

// The dissolved species equilibrate in minutes while the tissue moves in days, so each is quasi-steady:
//
//     -D lap c + a c = s,    D in mm^2/day, a in 1/day, and s in mM/day, or in 1/day for a signal or a drug.
//
// The forms of a and s are ours, and docs/tumor.md lists them.

#include "vivace/models/tumor/equations/tissue.hpp"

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
    Real diffusivity;
    Walls transparent;  ///< the walls through which a signal leaves into a medium
    Spacing<Real> spacing;
    View<Real> absorption, source;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        using V = Batch<Real, N>;
        const Fractions<V> solid = tissue(at);
        const V vessels = c.growth.law == Growth::Law::greenspan ? solid.host() : at(tissue.blood);
        const auto oxygen_uptake = [&] {
            return c.oxygen.tumor_uptake * solid.viable + c.oxygen.host_uptake * solid.host();
        };
        const auto respiration = [&] { return oxygen_uptake() * positive(at(levels[oxygen])); };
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
                exchange(c.oxygen, oxygen_uptake(), 0);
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
        const V weight = 1 + beyond_walls(at, a, solid);
        at.set(absorption, weight * a);
        at.set(source, weight * s);
    }

    /// An absorbing boundary condition, exact for a flat front. If the medium goes on beyond a wall, the level's
    /// distance from s/a shrinks there by a factor x from voxel to voxel, where x + 1/x = 2 + q and q = a h^2/D. All
    /// those voxels together then count as (1 - x)/q more of the last one.
    template <int N>
    VIVACE_INLINE Batch<Real, N> beyond_walls(const Voxels<Real, N>& at, const Batch<Real, N>& a,
                                              const Fractions<Batch<Real, N>>& solid) const {
        using V = Batch<Real, N>;
        V walls = 0;
        VIVACE_UNROLL
        for (int face = 0; face < 6; ++face) {
            const int axis = face / 2;
            if (transparent[axis][face % 2]) walls += at.where(axis, face % 2 * at.last(axis), 1, 0);
        }
        if (!any(walls > 0)) return 0;
        const V over_q = diffusivity * square(spacing.inverse(at)) / max(a, V(1e-3));
        return walls * positive(solid.host()) / solid.cells() * (sqrt(over_q + 0.25) - 0.5);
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
