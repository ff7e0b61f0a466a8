#pragma once

// Division, death, therapy, and the making and loss of matrix.

#include "vivace/models/tumor/solutes.hpp"

namespace vivace::tumor {

/// The therapy that acts during one step.
struct Exposure {
    static constexpr int most_drugs = 8;
    struct Level {
        double over_ec50, max_kill;
    };
    std::array<Level, most_drugs> drugs{};
    int drug_count = 0;
    double immune_kill = 0;
};

/// Stores the rates of change of the three fractions, and returns the highest death rate.
template <class Real> struct Sources {
    using Lane = Real;
    Constants c;
    Exposure exposure;
    TissueView<Real> tissue;
    std::array<Input<Real>, solute_count> solutes;
    Fractions<View<Real>> rates;

    template <int N> VIVACE_INLINE Terms<Batch<Real, N>, 0, 1> operator()(const Voxels<Real, N>& at) const {
        using V = Batch<Real, N>;
        const Growth& growth = c.growth;
        const Fractions<V> solid = tissue(at);
        const auto level = [&](Solute solute) { return positive(at(solutes[solute])); };
        Fractions<V> rate{0, 0, 0};
        V death = 0;
        if (growth.law == Growth::Law::greenspan) {
            death = growth.apoptosis;
            rate.viable = (growth.mitosis * level(oxygen) / c.oxygen.blood_level - death) * solid.viable;
        } else if (growth.law == Growth::Law::full) {
            const V ph = ph_of(level(bicarbonate), level(carbon_dioxide), c.ions);
            const V division = growth.mitosis * saturating(level(oxygen), growth.oxygen_half) *
                               saturating(level(glucose), growth.glucose_half) * ramp(ph, growth.mitosis_ph) *
                               (1 + growth.factor_boost * level(growth_factor)) / (1 + growth.factor_boost);
            const V comfort = ramp(level(oxygen), growth.survival_oxygen) *
                              ramp(level(glucose), growth.survival_glucose) * ramp(ph, growth.survival_ph);
            death = growth.apoptosis + growth.necrosis * (1 - comfort);
            if (exposure.immune_kill > 0)
                death += exposure.immune_kill * at(tissue.immune) * ramp(ph, c.immune.active_ph);
            VIVACE_UNROLL
            for (int i = 0; i < Exposure::most_drugs; ++i) {
                if (i >= exposure.drug_count) break;
                death += exposure.drugs[i].max_kill * saturating(exposure.drugs[i].over_ec50 * level(drug), 1);
            }
            const Matrix& m = c.matrix;
            rate.viable = (division - death) * solid.viable;
            rate.dead = death * solid.viable - growth.lysis * solid.dead;
            rate.matrix = m.deposition * at(tissue.myofibroblasts) * (solid.host() + solid.viable) *
                              positive(1 - solid.matrix / m.densest) -
                          (m.enzyme_loss * level(enzyme) + m.dead_loss * solid.dead) * solid.matrix +
                          m.turnover * solid.host() * (m.rest_fraction - solid.matrix);
        }
        at.set(rates.viable, rate.viable);
        at.set(rates.dead, rate.dead);
        at.set(rates.matrix, rate.matrix);
        return {{}, {death}};
    }
};

/// The linear-quadratic law, with the dose weakened by lack of oxygen.
template <class V> VIVACE_INLINE V surviving_share(const V& dose, const V& oxygen_pressure, const Radiation& r) {
    const V effective = dose * (r.oxygen_enhancement * oxygen_pressure + r.oxygen_half) /
                        (r.oxygen_enhancement * (oxygen_pressure + r.oxygen_half));
    return math::exp(-effective * (r.alpha + r.beta * effective));
}

template <class Real> struct Irradiate {
    using Lane = Real;
    Radiation radiation;
    double pressure_per_level;
    Input<Real> dose, oxygen_level;
    View<Real> viable, dead;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        const auto pressure = pressure_per_level * positive(at(oxygen_level));
        const auto killed = at(viable) * (1 - surviving_share(at(dose), pressure, radiation));
        at.set(viable, at(viable) - killed);
        at.set(dead, at(dead) + killed);
    }
};

}  // namespace vivace::tumor
