#pragma once

#include "vivace/engine/output/result_units.hpp"

namespace vivace::proliferation {

inline ResultUnits result_units() {
    return {{{"1", {"*share"}},
             {"h", {"*.mean", "*.sd", "*.true_mean", "*.true_sd"}},
             {ResultUnits::count, {"*cells", "*founders", "*generations"}}}};
}

}  // namespace vivace::proliferation
