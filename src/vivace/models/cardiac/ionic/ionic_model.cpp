#include "vivace/models/cardiac/ionic/ionic_model.hpp"

#include <algorithm>
#include <utility>

#include "vivace/core/text.hpp"
#include "vivace/engine/plugins/plugin.hpp"
#include "vivace/models/cardiac/ionic/cell_equations.hpp"

namespace vivace::cardiac {

CellDescription declared_cell(const PluginNumbers& parameters, const PluginNumbers& state,
                              const PluginCell& functions) {
    CellDescription cell;
    cell.parameters = declared_names(parameters);
    cell.defaults.assign(parameters.values, parameters.values + parameters.count);
    cell.currents = declared_names(functions.currents);
    cell.has_layers = functions.has_layers;
    cell.is_adaptive = functions.is_adaptive;
    cell.gate_count = functions.gate_count;
    cell.chain_count = functions.chain_count;
    CellDescription::Variant& variant = cell.variants.emplace_back();
    variant.initial.voltage = state.values[0];
    const std::vector<std::string> names = declared_names(state);
    for (std::size_t k = 1; k < state.count; ++k) {
        const double base = base_of_state(state.values[k]);
        // With its base in its stored name, no other model can take the state for a different number.
        cell.states.push_back({.name = names[k], .stored_as = fmt::format("{} less {}", names[k], base)});
        variant.initial.states.push_back(state.values[k] - base);
        variant.bases.push_back(base);
    }
    return cell;
}

IonicModel::IonicModel(CellDescription description, const PluginCell& functions)
    : description_(std::move(description)), functions_(functions), state_names_{"V"} {
    for (const CellDescription::State& state : description_.states) state_names_.push_back(state.name);
}

const CellDescription::Variant& IonicModel::variant(WallLayer layer) const {
    return description_.variants[std::min(static_cast<std::size_t>(layer), description_.variants.size() - 1)];
}

std::optional<std::size_t> IonicModel::calcium() const {
    const auto is_calcium = [](const CellDescription::State& state) { return spelled_alike(state.name, "Ca_i"); };
    const auto found = std::ranges::find_if(description_.states, is_calcium);
    if (found == description_.states.end()) return {};
    return found - description_.states.begin();
}

std::optional<std::size_t> IonicModel::find_parameter(std::string_view name) const {
    return find_name(description_.parameters, name);
}

std::string IonicModel::no_such_parameter(std::string_view name) const {
    return fmt::format("is not a parameter of {}; {}", description_.title, suggestion(name, description_.parameters));
}

std::optional<std::size_t> IonicModel::find_state(std::string_view name) const { return find_name(state_names_, name); }

std::string IonicModel::no_such_state(std::string_view name) const {
    return fmt::format("is not a state of {}; {}", description_.title, suggestion(name, state_names_));
}

std::optional<std::size_t> IonicModel::find_current(std::string_view name) const {
    return find_name(description_.currents, name);
}

std::string IonicModel::no_such_current(std::string_view name) const {
    if (description_.currents.empty())
        return fmt::format("is not a current of {}, which names none.", description_.title);
    return fmt::format("is not a current of {}; {}", description_.title, suggestion(name, description_.currents));
}

std::vector<double> IonicModel::constants(std::span<const double> parameters, WallLayer layer) const {
    std::vector<double> constants(functions_.constant_count);
    functions_.derive(parameters.data(), static_cast<int>(layer), constants.data());
    return constants;
}

std::vector<double> IonicModel::currents(const CellState& cell, std::span<const double> constants) const {
    std::vector state{cell.voltage};
    state.insert(state.end(), cell.states.begin(), cell.states.end());
    std::vector<double> currents(description_.currents.size());
    functions_.find_currents(state.data(), constants.data(), currents.data());
    return currents;
}

std::string IonicModel::blame(const CellState& cell) const {
    const CellDescription::Variant& published = description_.variants.back();
    std::string words;
    int worst = 0;
    // Gates are seldom at fault. NaN spreads, so a state that is huge or negative says more.
    for (std::size_t k = description_.gate_count; k < cell.states.size(); ++k) {
        const double now = published.bases[k] + cell.states[k];
        const double start = published.bases[k] + published.initial.states[k];
        const bool is_huge = std::abs(now) > 1e3 * (1 + std::abs(start));
        const bool is_negative =
            start > 1e-9 && now < (std::cmp_less(k, description_.gate_count + description_.chain_count) ? -1e-3 : 0);
        const int guilt = is_huge ? 3 : is_negative ? 2 : int{std::isnan(now)};
        if (guilt == 0 || guilt < worst) continue;
        worst = guilt;
        words =
            fmt::format("{} is {}", description_.states[k].name, std::isnan(now) ? "NaN" : fmt::format("{:.3g}", now));
    }
    return words;
}

}  // namespace vivace::cardiac
