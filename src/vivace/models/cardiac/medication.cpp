#include "vivace/models/cardiac/medication.hpp"

#include <algorithm>
#include <cmath>

#include "vivace/core/text.hpp"

namespace vivace::cardiac {
namespace {

/// Past the last, if there is no such conductance.
std::size_t conductance_named(const std::string& name) {
    const std::vector<std::string> names = conductance_names();
    return std::ranges::find_if(names, [&](const std::string& own) { return equal_ignoring_case(own, name); }) -
           names.begin();
}

}  // namespace

void Medication::declare(Keys& keys) {
    keys.add("drug", drugs, "A drug that blocks channels, in every cell.");
    keys.add("drug_time", time, "The moment of the drugs' course at which the run takes place.")
        .unit("day")
        .at_least(0);
}

void Medication::check(Problems& problems) const {
    for (std::size_t i = 0; i < drugs.size(); ++i) {
        for (const auto& [name, block] : drugs[i].block) {
            if (conductance_named(name) < tp06::conductances) continue;
            problems.add(fmt::format("drug[{}].block.{}", i, name), "is not one of the cell's conductances; {}",
                         suggestion(name, conductance_names()));
        }
    }
}

Cell Medication::treated(Cell cell) const {
    for (const Drug& drug : drugs) {
        for (const auto& [name, block] : drug.block)
            cell.scale.factors.at(conductance_named(name)) /= 1 + std::pow(drug.level(time) / block.ic50, block.hill);
    }
    return cell;
}

}  // namespace vivace::cardiac
