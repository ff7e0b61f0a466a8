#include "vivace/models/cardiac/cell.hpp"

#include <algorithm>

namespace vivace::cardiac {
namespace {

struct Variant {
    double g_ks, g_to, sodium, potassium;
    CellState initial;
};

// clang-format off
constexpr std::array<Variant, 3> variants{{
    {0.392, 0.073, 10.355, 138.4,  {-86.709, {0.00155, 0.7573, 0.7225, 0.00448, 0.476, 0.0087, 3.164e-5, 0.8009, 0.9778,
                                              0.3212, 2.235e-8, 0.9953, 0.9068, 0.00013, 3.715, 0.00036}}},
    {0.098, 0.294, 10.132, 138.52, {-85.423, {0.00165, 0.749, 0.6788, 0.0165, 0.473, 0.0174, 3.288e-5, 0.7026, 0.9526,
                                              0.999998, 2.347e-8, 0.9942, 0.8978, 0.000153, 4.272, 0.00042}}},
    {0.392, 0.294, 8.604, 136.89,  {-85.23,  {0.00172, 0.7444, 0.7045, 0.00621, 0.4712, 0.0095, 3.373e-5, 0.7888, 0.9755,
                                              0.999998, 2.42e-8, 0.9953, 0.9073, 0.000126, 3.64, 0.00036}}}}};
// clang-format on

const Variant& variant_of(const Cell& cell) { return variants.at(static_cast<std::size_t>(cell.type)); }

constexpr std::array<std::pair<const char*, const char*>, tp06::conductances> currents{
    {{"gNa", "Fast sodium current."},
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
     {"kNaCa", "Sodium-calcium exchanger."}}};

}  // namespace

std::vector<std::string> conductance_names() {
    std::vector<std::string> names(currents.size());
    std::ranges::transform(currents, names.begin(), [](const auto& current) { return current.first; });
    return names;
}

void Cell::Scale::declare(Keys& keys) {
    for (std::size_t i = 0; i < currents.size(); ++i)
        keys.add(currents[i].first, factors[i], currents[i].second).at_least(0);
}

void Cell::declare(Keys& keys) {
    keys.add("model", model, "ten Tusscher and Panfilov 2006.").choices({"tp06"});
    keys.add("type", type, "The layer of the wall that the cell is from.").choices({"endo", "mid", "epi"});
    keys.add("scale", scale, "Factors on the cell's conductances, for disease or drugs.");
}

std::array<double, tp06::parameter_count> Cell::parameters() const {
    const Variant& variant = variant_of(*this);
    std::array<double, tp06::parameter_count> values{14.838,  5.405,    0.153,  variant.g_ks, variant.g_to, 3.98e-5,
                                                     0.00029, 0.000592, 0.0146, 0.1238,       2.724,        1000};
    for (int i = 0; i < tp06::conductances; ++i) values[i] *= scale.factors[i];
    values[tp06::is_endo] = type == Type::endo ? 1 : 0;
    values[tp06::na_base] = variant.sodium;
    values[tp06::k_base] = variant.potassium;
    return values;
}

CellState Cell::initial_state() const { return variant_of(*this).initial; }

std::vector<std::pair<std::string, double>> Cell::named(const CellState& state) const {
    tp06::States<double> full = state.states;
    full[tp06::na_i] += variant_of(*this).sodium;
    full[tp06::k_i] += variant_of(*this).potassium;
    std::vector<std::pair<std::string, double>> values{{"V", state.voltage}};
    for (int i = 0; i < tp06::state_count; ++i) values.emplace_back(state_name(i), full[i]);
    return values;
}

std::string state_name(int state) {
    constexpr std::array<const char*, tp06::state_count> names{"m",       "h",    "j",     "Xr1",   "Xr2",  "Xs",
                                                               "d",       "f",    "f2",    "s",     "r",    "fCass",
                                                               "R_prime", "Ca_i", "Ca_SR", "Ca_ss", "Na_i", "K_i"};
    return names.at(state);
}

}  // namespace vivace::cardiac
