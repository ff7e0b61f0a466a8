#pragma once

#include "vivace/models/cardiac/ionic/ionic_model.hpp"
#include "vivace/models/cardiac/ionic/tp06_step.hpp"

namespace vivace::cardiac {

/// The human ventricular cell of ten Tusscher and Panfilov (2006), as a built-in cell (see built_in_model.hpp).
struct Tp06 : Tp06Step<false> {
    using Grl1 = Tp06Step<true>;

    static CellDescription describe() {
        CellDescription description{.name = "tp06",
                                    .title = "TP06",
                                    .states = {{"m"},
                                               {"h"},
                                               {"j"},
                                               {"Xr1"},
                                               {"Xr2"},
                                               {"Xs"},
                                               {"d"},
                                               {"f"},
                                               {"f2"},
                                               {"s"},
                                               {"r"},
                                               {"fCass"},
                                               {"R_prime"}},
                                    .conductances = {{"gNa", "Fast sodium current."},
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
                                                     {"kNaCa", "Sodium-calcium exchanger."}},
                                    .variants = {},
                                    .has_every_method = true,
                                    .is_lazy = true};
        for (const char* name : {"Ca_i", "Ca_SR", "Ca_ss", "Na_i", "K_i"})
            description.states.push_back({.name = name, .unit = "mM"});
        for (const tp06::Variant& variant : tp06::variants) {
            const auto& [voltage, states] = variant.initial;
            std::vector<double> bases(state_count);
            bases[tp06::na_i] = variant.sodium;
            bases[tp06::k_i] = variant.potassium;
            description.variants.push_back({.initial = {voltage, {states.begin(), states.end()}}, .bases = bases});
        }
        return description;
    }

    static std::array<double, constant_count> constants(std::span<const double> factors, CellType type) {
        const tp06::Variant& variant = tp06::variants.at(static_cast<std::size_t>(type));
        std::array<double, constant_count> values{14.838,  5.405,    0.153,  variant.g_ks, variant.g_to, 3.98e-5,
                                                  0.00029, 0.000592, 0.0146, 0.1238,       2.724,        1000};
        for (int i = 0; i < tp06::conductances; ++i) values.at(i) *= factors[i];
        values[tp06::is_endo] = type == CellType::endo ? 1 : 0;
        values[tp06::na_base] = variant.sodium;
        values[tp06::k_base] = variant.potassium;
        return values;
    }
};

}  // namespace vivace::cardiac
