#pragma once

#include <algorithm>
#include <map>
#include <memory>

#include "vivace/models/cardiac/ionic/ionic_model.hpp"

namespace vivace::cardiac {

/// Cells that are alike: an ionic model, with values for its parameters and a state to start from.
struct CellKind {
    std::shared_ptr<const IonicModel> model;
    WallLayer type = WallLayer::epi;
    std::vector<double> parameters;
    std::map<std::size_t, double> start = {};  ///< where it differs from the published state, by find_state()

    /// Null if the model has none of that name.
    double* parameter(std::string_view name) {
        const std::optional<std::size_t> index = model->find_parameter(name);
        return index ? &parameters[*index] : nullptr;
    }

    std::vector<double> constants() const { return model->constants(parameters, type); }
    const std::vector<double>& bases() const { return model->variant(type).bases; }
    CellState initial_state() const {
        CellState state = model->variant(type).initial;
        for (const auto& [k, value] : start)
            k == 0 ? state.voltage = value : state.states[k - 1] = value - bases()[k - 1];
        return state;
    }
    /// In the order of the model's description.
    std::vector<double> currents(const CellState& state) const { return model->currents(state, constants()); }

    /// Two kinds with the same identity behave alike.
    auto identity() const { return std::tuple(model->description().name, type, parameters, start); }
};

/// With the model's own values.
inline CellKind published_cell(const std::shared_ptr<const IonicModel>& model) {
    return {.model = model, .parameters = model->description().defaults};
}

/// Each once, in the order in which they first appear.
inline std::vector<const IonicModel*> models_of(std::span<const CellKind> cells) {
    std::vector<const IonicModel*> models;
    for (const CellKind& cell : cells) {
        if (std::ranges::none_of(models, [&](const IonicModel* known) { return *known == *cell.model; }))
            models.push_back(cell.model.get());
    }
    return models;
}

}  // namespace vivace::cardiac
