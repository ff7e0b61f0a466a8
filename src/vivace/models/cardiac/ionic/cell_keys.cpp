#include "vivace/models/cardiac/ionic/cell_keys.hpp"

#include <algorithm>

#include "vivace/models/cardiac/ionic/plugin_model.hpp"

namespace vivace::cardiac {
namespace {

using Conductance = CellDescription::Conductance;

const std::string& name_of(const CellKind& cell) { return cell.model->description().name; }

/// Those of all built-in cells, each once.
const std::vector<Conductance>& scalable_conductances() {
    static const std::vector<Conductance> all = [] {
        std::vector<Conductance> found;
        for (const CellKind& cell : built_in_cells()) {
            for (const Conductance& own : cell.model->description().conductances) {
                if (std::ranges::count(found, own.name, &Conductance::name) == 0) found.push_back(own);
            }
        }
        return found;
    }();
    return all;
}

}  // namespace

CellKeys::Scale::Scale() : factors(scalable_conductances().size(), 1) {}

double& CellKeys::Scale::operator[](std::string_view conductance) {
    const std::vector<Conductance>& all = scalable_conductances();
    return factors.at(std::ranges::find(all, conductance, &Conductance::name) - all.begin());
}

void CellKeys::Scale::declare(Keys& keys) {
    for (const auto& [name, doc] : scalable_conductances()) keys.add(name, (*this)[name], doc).at_least(0);
}

void CellKeys::declare(Keys& keys) {
    std::vector<std::string> models;
    std::ranges::transform(built_in_cells(), std::back_inserter(models), name_of);
    models.emplace_back("plugin");
    keys.add("model", model, "The built-in ionic model, unless there is a plugin.").choices(models);
    keys.add("type", type,
             "The layer of the wall that the cell is from. By default epi; a plug-in stays as it is written.")
        .choices({"endo", "mid", "epi"});
    keys.add("scale", scale, "Factors on the cell's conductances, for disease or drugs.");
    keys.add("plugin", plugin, "A cell model of your own: a CellML file or a C++ header, after `vivace compile`.");
    keys.add("parameters", parameters, "Values for the model's parameters, by their names and in its own units.");
    keys.add("initial", initial, "Values to start from, by the names that `results.state` has.");
}

void CellKeys::check(Problems& problems) {
    if (const std::optional<Plugin> found = PluginKeys{plugin, {}}.load(PluginKind::cell_model, problems)) {
        model = "plugin";
        loaded_ = plugin_cell(*found);
    } else if (model == "plugin" || plugin) {
        if (!plugin) problems.add("plugin", "is missing. Name the cell model's file.");
        return;
    }
    const IonicModel& equations = *published().model;
    if (!type && !loaded_) type = WallLayer::epi;
    if (type.value_or(WallLayer::epi) != WallLayer::epi && !equations.description().has_layers)
        problems.add("type", "is for cells that have layers, and {} has none.", equations.description().title);
    for (const Conductance& conductance : scalable_conductances()) {
        if (scale[conductance.name] == 1 || equations.find_parameter(conductance.name)) continue;
        problems.add("scale." + conductance.name, "{} Set such a name under `parameters`.",
                     equations.no_such_parameter(conductance.name));
    }
    check_values(equations, problems);
}

void CellKeys::check_values(const IonicModel& equations, Problems& problems) const {
    for (const auto& [name, value] : parameters) {
        const std::string fault = parameter_fault(equations, name, value);
        if (!fault.empty()) problems.add("parameters." + name, "{}", fault);
    }
    for (const auto& [name, value] : initial) {
        const std::optional<std::size_t> state = equations.find_state(name);
        if (!state) {
            problems.add("initial." + name, "{}", equations.no_such_state(name));
        } else if (*state == 0 && std::abs(value) > 200) {
            problems.add("initial." + name, "must be between -200 and 200 mV.");
        } else if (*state > 0 && equations.description().states[*state - 1].unit == "mM" && value <= 0) {
            problems.add("initial." + name, "is a concentration in mM, and must be above 0.");
        }
    }
}

const CellKind& CellKeys::published() const {
    const auto found = std::ranges::find(built_in_cells(), model, name_of);
    return loaded_ ? *loaded_ : found == built_in_cells().end() ? built_in_cells().front() : *found;
}

CellKind CellKeys::kind() const {
    CellKind cell = published();
    cell.type = type.value_or(cell.type);
    // check() has noted the names that the model lacks.
    for (const auto& [name, value] : parameters) {
        if (double* own = cell.parameter(name)) *own = value;
    }
    for (std::size_t i = 0; i < scale.factors.size(); ++i) {
        if (scale.factors[i] == 1) continue;
        if (double* own = cell.parameter(scalable_conductances()[i].name)) *own *= scale.factors[i];
    }
    for (const auto& [name, value] : initial) {
        if (const std::optional<std::size_t> state = cell.model->find_state(name)) cell.start[*state] = value;
    }
    return cell;
}

std::string parameter_fault(const IonicModel& model, std::string_view name, double value) {
    const std::optional<std::size_t> index = model.find_parameter(name);
    if (!index) return model.no_such_parameter(name);
    const CellDescription& cell = model.description();
    if (!cell.is_built_in || value > 0) return "";  // nothing is known of a plug-in's
    if (std::ranges::count(cell.conductances, cell.parameters[*index], &Conductance::name) == 0)
        return "must be above 0.";
    return value == 0 ? "" : "must be at least 0.";
}

}  // namespace vivace::cardiac
