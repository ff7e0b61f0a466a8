#pragma once

#include "vivace/engine/output/result_units.hpp"

namespace vivace::tumor {

inline ResultUnits result_units(int dimensions) {
    const std::string volume = "mm^" + std::to_string(dimensions);
    return {{{volume, {"viable", "dead", "volume", "matrix_excess"}},
             {"mm", {"radius_axis", "radius_diagonal"}},
             {"day", {"step"}},
             {"mmHg", {"oxygen_min", "fluid_pressure_max"}},
             {"mM", {"glucose_min", "lactate_max"}},
             {"uM", {"plasma_*"}},
             {"1",
              {"ph_min", "fraction_min", "matrix_max", "myofibroblast_max", "blood_max", "*_in_tumor", "ledger_error"}},
             {ResultUnits::count, {"cycles"}},
             {"", {"pressure_max", "energy"}}}};  // which share an arbitrary unit
}

}  // namespace vivace::tumor
