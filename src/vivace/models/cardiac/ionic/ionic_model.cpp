#include "vivace/models/cardiac/ionic/ionic_model.hpp"

#include <algorithm>

#include "vivace/engine/plugins/plugin.hpp"

namespace vivace::cardiac {

IonicModel::IonicModel(CellDescription description) : description_(std::move(description)) {
    for (CellDescription::State& state : description_.states) {
        if (state.stored_as.empty()) state.stored_as = state.name;
    }
    for (CellDescription::Variant& variant : description_.variants) variant.bases.resize(description_.states.size());
}

const CellDescription::Variant& IonicModel::variant(CellType type) const {
    return description_.variants.at(has_types() ? static_cast<std::size_t>(type) : 0);
}

std::optional<std::size_t> IonicModel::calcium() const {
    const auto is_calcium = [](const CellDescription::State& state) { return spelled_alike(state.name, "Ca_i"); };
    const auto found = std::ranges::find_if(description_.states, is_calcium);
    if (found == description_.states.end()) return {};
    return found - description_.states.begin();
}

}  // namespace vivace::cardiac
