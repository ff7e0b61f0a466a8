#include "vivace/models/cardiac/ionic/cell_keys.hpp"

#include <algorithm>

#include "vivace/core/text.hpp"
#include "vivace/models/cardiac/ionic/plugin_step.hpp"

namespace vivace::cardiac {
namespace {

struct Variant {
    double g_ks, g_to, sodium, potassium;
    struct {
        double voltage;
        tp06::States<double> states;
    } initial;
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

const Variant& variant_of(const CellKeys& cell) { return variants.at(static_cast<std::size_t>(cell.type)); }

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

void CellKeys::Scale::declare(Keys& keys) {
    for (std::size_t i = 0; i < currents.size(); ++i)
        keys.add(currents[i].first, factors[i], currents[i].second).at_least(0);
}

void CellKeys::declare(Keys& keys) {
    keys.add("model", model, "ten Tusscher and Panfilov 2006, unless there is a plugin.").choices({"tp06", "plugin"});
    keys.add("type", type, "The layer of the wall that the cell is from.").choices({"endo", "mid", "epi"});
    keys.add("scale", scale, "Factors on the cell's conductances, for disease or drugs.");
    plugin_keys.declare(keys, "A cell model of your own: a CellML file or a C++ header, after `vivace compile`.");
}

void CellKeys::check(Problems& problems) {
    plugin = plugin_keys.load(PluginKind::cell_model, problems);
    if (model == "plugin" && !plugin_keys.source) problems.add("plugin", "is missing. Name the cell model's file.");
    if (!plugin) return;
    model = "plugin";
    if (type != Type::epi) problems.add("type", "is for the built-in cell. Set the plug-in's own parameters instead.");
    for (std::size_t i = 0; i < currents.size(); ++i) {
        const std::string name = currents[i].first;
        if (double* conductance = plugin->parameter(name)) {
            *conductance *= scale.factors[i];
        } else if (scale.factors[i] != 1) {
            problems.add("scale." + name, "{} Set such a name under `parameters`.", plugin->no_such_parameter(name));
        }
    }
}

void CellKeys::require(Device device) const {
    if (plugin) plugin->on(device);
}

double* CellKeys::blocked_by(const std::string& name) {
    if (plugin) return plugin->parameter(name);
    for (std::size_t i = 0; i < currents.size(); ++i) {
        if (equal_ignoring_case(currents[i].first, name)) return &scale.factors[i];
    }
    return nullptr;
}

std::vector<double> CellKeys::parameters() const {
    if (plugin) {
        std::vector<double> constants(plugin->table().constant_count);
        plugin->table().derive(plugin->parameters().data(), constants.data());
        return constants;
    }
    const Variant& variant = variant_of(*this);
    std::vector<double> values{14.838,  5.405,    0.153,  variant.g_ks, variant.g_to, 3.98e-5,
                               0.00029, 0.000592, 0.0146, 0.1238,       2.724,        1000};
    for (int i = 0; i < tp06::conductances; ++i) values[i] *= scale.factors[i];
    values.resize(tp06::parameter_count);
    values[tp06::is_endo] = type == Type::endo ? 1 : 0;
    values[tp06::na_base] = variant.sodium;
    values[tp06::k_base] = variant.potassium;
    return values;
}

CellState CellKeys::initial_state() const {
    if (!plugin) {
        const auto& [voltage, states] = variant_of(*this).initial;
        return {voltage, {states.begin(), states.end()}};
    }
    const PluginNumbers& declared = plugin->table().state;
    CellState state{declared.values[0], {declared.values + 1, declared.values + declared.count}};
    for (double& value : state.states) value -= base_of_state(value);
    return state;
}

std::vector<std::string> CellKeys::state_names() const {
    if (plugin) return {plugin->state_names().begin() + 1, plugin->state_names().end()};
    return {"m", "h", "j",     "Xr1",     "Xr2",  "Xs",    "d",     "f",    "f2",
            "s", "r", "fCass", "R_prime", "Ca_i", "Ca_SR", "Ca_ss", "Na_i", "K_i"};
}

std::vector<double> CellKeys::bases() const {
    std::vector<double> bases(state_names().size());
    if (plugin) {
        std::transform(plugin->table().state.values + 1, plugin->table().state.values + 1 + bases.size(), bases.begin(),
                       base_of_state);
    } else {
        bases[tp06::na_i] = variant_of(*this).sodium;
        bases[tp06::k_i] = variant_of(*this).potassium;
    }
    return bases;
}

std::optional<std::size_t> CellKeys::calcium() const {
    const std::vector<std::string> names = state_names();
    const auto found = std::ranges::find_if(names, [](const std::string& name) { return spelled_alike(name, "Ca_i"); });
    if (found == names.end()) return {};
    return found - names.begin();
}

std::vector<std::pair<std::string, double>> CellKeys::named(const CellState& state) const {
    const std::vector<std::string> names = state_names();
    const std::vector<double> base = bases();
    std::vector<std::pair<std::string, double>> values{{"V", state.voltage}};
    for (std::size_t i = 0; i < names.size(); ++i) values.emplace_back(names[i], base[i] + state.states[i]);
    return values;
}

}  // namespace vivace::cardiac
