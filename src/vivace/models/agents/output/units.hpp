#pragma once

#include "vivace/engine/output/result_units.hpp"
#include "vivace/models/agents/setup/compiled_model.hpp"

namespace vivace::agents {

inline ResultUnits result_units(const CompiledModel& model) {
    ResultUnits units;
    for (const CompiledSubstance& substance : model.substances) {
        const std::string name = "substances." + substance.name;
        units.rules.push_back({substance.keys.unit, {name + ".min", name + ".mean", name + ".max"}});
    }
    units.rules.insert(units.rules.end(), {{"um", {"*radius_of_gyration", "*_radius"}},
                                           {"um^3", {"*volume"}},
                                           {ResultUnits::count,
                                            {"*cells", "*live", "*dead", "*apoptotic", "*necrotic", "*births",
                                             "*deaths", "*removed", "*eaten", "*absorbed", "*phase_*"}}});
    return units;
}

}  // namespace vivace::agents
