#include "vivace/models/cardiac/ionic/medication.hpp"

#include <cmath>

#include "vivace/core/text.hpp"

namespace vivace::cardiac {

void Medication::declare(Keys& keys) {
    keys.add("drug", drugs, "A drug that blocks channels, in every cell.");
    keys.add("drug_time", time, "The moment of the drugs' course at which the run takes place.")
        .unit("day")
        .at_least(0);
}

void Medication::check(CellKeys cell, Problems& problems) const {
    for (std::size_t i = 0; i < drugs.size(); ++i) {
        for (const auto& [name, block] : drugs[i].block) {
            if (cell.blocked_by(name) != nullptr) continue;
            problems.add(fmt::format("drug[{}].block.{}", i, name), "{}",
                         cell.plugin
                             ? cell.plugin->no_such_parameter(name)
                             : "is not one of the cell's conductances; " + suggestion(name, conductance_names()));
        }
    }
}

CellKeys Medication::treated(CellKeys cell) const {
    for (const Drug& drug : drugs) {
        for (const auto& [name, block] : drug.block)
            *cell.blocked_by(name) /= 1 + std::pow(drug.level(time) / block.ic50, block.hill);
    }
    return cell;
}

}  // namespace vivace::cardiac
