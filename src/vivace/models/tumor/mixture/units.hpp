#pragma once

#include "vivace/engine/output/result_units.hpp"

namespace vivace::tumor {

inline ResultUnits result_units(int dimensions) {
    const std::string volume = "mm^" + std::to_string(dimensions);
    return {{{volume, {"viable", "dead", "volume", "matrix_excess"}},
             {"mm", {"radius_*", "*_radius"}},
             {"mmHg", {"oxygen_min"}},
             {"mM", {"glucose_min", "lactate_max"}},
             {"uM", {"plasma_*"}},
             {"1", {"ph_min", "fraction_min", "matrix_max"}}}};
}

}  // namespace vivace::tumor
