#include "vivace/models/cardiac/ionic/medication.hpp"

#include <cmath>

namespace vivace::cardiac {

void Medication::declare(Keys& keys) {
    keys.add("drug", drugs, "A drug that blocks channels, in every cell.");
    keys.add("drug_time", time, "The moment of the drugs' course at which the run takes place.")
        .unit("day")
        .at_least(0);
}

void Medication::check(const IonicModel& model, Problems& problems) const {
    for (std::size_t i = 0; i < drugs.size(); ++i) {
        for (const auto& [name, block] : drugs[i].block) {
            if (model.find_parameter(name)) continue;
            problems.add(fmt::format("drug[{}].block.{}", i, name), "{}", model.no_such_parameter(name));
        }
    }
}

void Medication::warn(Log& log) const {
    for (const Drug& drug : drugs) {
        if (drug.block.empty() || drug.level(time) == 0)
            log.warn("the drug \"{}\" has no effect: it blocks nothing, or its level at drug_time is 0.", drug.name);
    }
}

CellKind Medication::treated(CellKind cell) const {
    for (const Drug& drug : drugs) {
        for (const auto& [name, block] : drug.block) {
            if (double* own = cell.parameter(name)) *own /= 1 + std::pow(drug.level(time) / block.ic50, block.hill);
        }
    }
    return cell;
}

}  // namespace vivace::cardiac
