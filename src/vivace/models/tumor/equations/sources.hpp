#pragma once

// Division, death, therapy, and the making and loss of matrix.

#include "vivace/models/tumor/equations/sharp_edge.hpp"
#include "vivace/models/tumor/equations/solutes.hpp"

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

/// (exp(z) - 1)/z, by its series: within 4e-6 for the |z| < 0.3 that a step allows.
template <class V> VIVACE_INLINE V phi1(const V& z) {
    return 1 + z * (0.5 + z * (1 / 6.0 + z * (1 / 24.0 + z * (1 / 120.0))));
}

/// The mean rates of change of the three fractions over a step, in 1/day, by the exponential Euler method.
/// It is exact for viable cells that divide and die at constant rates, and for dead ones that only lyse:
///
///     S_V = phi1(z) (G - death) V,    z = (G - death) step,    G = division N T~/T
///     S_D = phi1(-lysis step) (phi1(z) death V - lysis D)
///
/// A step needs them twice, and finds them twice: to keep them would take a fifth more memory.
template <class Real> struct Sources {
    Constants c;
    Exposure exposure;
    Real step;           ///< 0 gives Euler's method, which is the nearer one under Greenspan's law
    Real normalization;  ///< N
    TissueView<Real> tissue;
    Sampler<Real> sample;
    Solutes<Real> solutes;

    template <class V> struct Rates : Fractions<V> {
        V fastest;  ///< of division and death
    };
    template <class V> struct CellRates { V division, death; };

    template <int N> VIVACE_INLINE Batch<Real, N> level(const Voxels<Real, N>& at, Solute solute) const {
        return positive(sample(at, solutes[solute]));
    }

    template <int N> VIVACE_INLINE CellRates<Batch<Real, N>> cell_rates(const Voxels<Real, N>& at) const {
        using V = Batch<Real, N>;
        const Growth& growth = c.growth;
        const V oxygen_level = level(at, oxygen);
        if (growth.law == Growth::Law::greenspan)
            return {growth.mitosis * oxygen_level / c.oxygen.blood_level, growth.apoptosis};
        const V glucose_level = level(at, glucose);
        const V ph = ph_of(level(at, bicarbonate), level(at, carbon_dioxide), c.ions);
        const V division = growth.mitosis * saturating(oxygen_level, growth.oxygen_half) *
                           saturating(glucose_level, growth.glucose_half) * ramp(ph, growth.mitosis_ph) *
                           (1 + growth.factor_boost * level(at, growth_factor)) / (1 + growth.factor_boost);
        const V viability = ramp(oxygen_level, growth.survival_oxygen) * ramp(glucose_level, growth.survival_glucose) *
                            ramp(ph, growth.survival_ph);
        V death = growth.apoptosis + growth.necrosis * (1 - viability);
        if (tissue.immune.data() != nullptr)
            death += exposure.immune_kill * at(tissue.immune) * ramp(ph, c.immune.active_ph);
        const V delivered = exposure.drug_count > 0 ? level(at, drug) : 0;
        for (int i = 0; i < exposure.drug_count; ++i) {
            death += exposure.drugs[i].max_kill * saturating(exposure.drugs[i].over_ec50 * delivered, 1);
        }
        return {division, death};
    }

    template <int N> VIVACE_INLINE Rates<Batch<Real, N>> operator()(const Voxels<Real, N>& at) const {
        using V = Batch<Real, N>;
        Rates<V> rate{{0, 0, 0}, 0};
        if (c.growth.law == Growth::Law::none) return rate;
        const Fractions<V> solid = tissue(at);
        const V weight = sharpening(solid);
        V dying = 0;
        if (const auto alive = solid.viable != 0; any(alive)) {  // healthy tissue is spared most of the work
            const auto [division, death] = cell_rates(at);
            const V growth = division * weight * normalization;
            const V mean_viable = phi1((growth - death) * step) * solid.viable;
            rate.viable = select(alive, (growth - death) * mean_viable, V(0));
            rate.fastest = select(alive, max(growth, death), V(0));
            dying = select(alive, death * mean_viable, V(0));
        }
        if (c.growth.law == Growth::Law::greenspan) return rate;
        const Matrix& m = c.matrix;
        const Fractions<V> sharp = sharpened(solid, weight);
        rate.dead = phi1(-step * V(c.growth.lysis)) * (dying - c.growth.lysis * solid.dead);
        rate.matrix = m.deposition * at(tissue.myofibroblasts) * (sharp.host() + sharp.viable) *
                          positive(1 - solid.matrix / m.densest) -
                      (m.enzyme_loss * level(at, enzyme) + m.dead_loss * sharp.dead) * solid.matrix +
                      m.turnover * sharp.host() * (m.rest_fraction - solid.matrix);
        return rate;
    }
};

/// The linear-quadratic law, exp(-alpha d - beta d^2) for a dose d in Gy. Lack of oxygen weakens the dose by the factor
/// (m pO2 + K)/(m (pO2 + K)), after Alper and Howard-Flanders (1956); m is the enhancement, and K is in mmHg.
template <class V> VIVACE_INLINE V surviving_share(const V& dose, const V& oxygen_pressure, const Radiation& r) {
    const V effective = dose * (r.oxygen_enhancement * oxygen_pressure + r.oxygen_half) /
                        (r.oxygen_enhancement * (oxygen_pressure + r.oxygen_half));
    return math::exp(-effective * (r.alpha + r.beta * effective));
}

template <class Real> struct Irradiate {
    using Lane = Real;
    Radiation radiation;
    double pressure_per_level;
    Sampler<Real> sample;
    Input<Real> dose, oxygen_level;
    View<Real> viable, dead;

    template <int N> VIVACE_INLINE void operator()(const Voxels<Real, N>& at) const {
        const auto pressure = pressure_per_level * positive(sample(at, oxygen_level));
        const auto killed = at(viable) * (1 - surviving_share(at(dose), pressure, radiation));
        at.set(viable, at(viable) - killed);
        at.set(dead, at(dead) + killed);
    }
};

}  // namespace vivace::tumor
