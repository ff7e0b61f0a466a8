#pragma once

#include <memory>

#include "vivace/models/cardiac/ionic/ionic_model.hpp"

namespace vivace::cardiac {

/// Cells that are alike: an ionic model, with values for its parameters.
struct CellKind {
    std::shared_ptr<const IonicModel> model;
    CellType type = CellType::epi;
    std::vector<double> parameters;

    /// Null if the model has none of that name.
    double* parameter(std::string_view name) {
        const std::optional<std::size_t> index = model->find_parameter(name);
        return index ? &parameters[*index] : nullptr;
    }

    std::vector<double> constants() const { return model->constants(parameters, type); }
    const CellState& initial_state() const { return model->variant(type).initial; }
    const std::vector<double>& bases() const { return model->variant(type).bases; }

    /// Two kinds with the same identity behave alike.
    auto identity() const { return std::tuple(model->description().name, type, parameters); }
};

}  // namespace vivace::cardiac
