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
    keys.add("type", type, "The layer of the wall that the cell is from.").choices({"endo", "mid", "epi"});
    keys.add("scale", scale, "Factors on the cell's conductances, for disease or drugs.");
    plugin.declare(keys, "A cell model of your own: a CellML file or a C++ header, after `vivace compile`.");
}

void CellKeys::check(Problems& problems) {
    if (const std::optional<Plugin> found = plugin.load(PluginKind::cell_model, problems)) {
        model = "plugin";
        loaded_ = plugin_cell(*found);
    } else if (model == "plugin" || plugin.source) {
        if (!plugin.source) problems.add("plugin", "is missing. Name the cell model's file.");
        return;
    }
    const std::shared_ptr<const IonicModel> equations = unscaled().model;
    const char* advice = loaded_ ? " Set such a name under `parameters`." : "";
    if (type != CellType::epi && !equations->has_types()) {
        problems.add("type", "is for the built-in cells that have layers, and {} has none.",
                     equations->description().title);
    }
    for (const Conductance& conductance : scalable_conductances()) {
        if (scale[conductance.name] == 1 || equations->find_parameter(conductance.name)) continue;
        problems.add("scale." + conductance.name, "{}{}", equations->no_such_parameter(conductance.name), advice);
    }
}

CellKind CellKeys::unscaled() const {
    return loaded_ ? *loaded_ : *std::ranges::find(built_in_cells(), model, name_of);
}

CellKind CellKeys::kind() const {
    CellKind cell = unscaled();
    cell.type = type;
    for (std::size_t i = 0; i < scale.factors.size(); ++i) {
        if (scale.factors[i] != 1) *cell.parameter(scalable_conductances()[i].name) *= scale.factors[i];
    }
    return cell;
}

}  // namespace vivace::cardiac
