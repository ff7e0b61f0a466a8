#pragma once

#include "vivace/engine/output/result_units.hpp"

namespace vivace::cardiac {

inline ResultUnits result_units() {
    return {{{"1", {"*share", "added_capacity", "steepest_slope"}},
             {"mV", {"voltage*", "peak", "rest"}},
             {"ms",
              {"apd*", "latency", "ecg.qt", "ecg.qrs", "*cycle_length", "*activation", "*repolarization", "*duration",
               "*activation.*", "*repolarization.*", "*duration.*"}}}};
}

}  // namespace vivace::cardiac
