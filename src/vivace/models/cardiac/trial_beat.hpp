#pragma once

// One beat of a few lone cells, to learn what a case may ask of them.

#include "vivace/models/cardiac/numerics.hpp"

namespace vivace::cardiac {

struct TrialBeat {
    double peak = 0;      ///< mV
    double duration = 0;  ///< ms, until the voltage has fallen 90% of the way back to rest; at most a second
};

/// Of each cell, started above its threshold. Throws NumericalError if one runs away.
std::vector<TrialBeat> trial_beats(std::span<const Cell> cells, Method method, double dt);

/// Notes a problem if `dt` distorts the action potential of one of the cells.
void check_time_step(std::span<const Cell> cells, Method method, double dt, Problems& problems);

}  // namespace vivace::cardiac
