#pragma once

// One beat of a few lone cells, to learn what a case may ask of them.

#include "vivace/models/cardiac/monodomain/numerics.hpp"

namespace vivace::cardiac {

struct TrialBeat {
    double peak = 0;      ///< mV
    double duration = 0;  ///< ms, until the voltage has fallen 90% of the way back to rest; at most a second
    double lowest = 0;    ///< mV, in the 300 ms after that: the maximum diastolic potential
};

/// Of each cell, started above its threshold. Throws NumericalError if one runs away.
std::vector<TrialBeat> trial_beats(std::span<const CellKeys> cells, Method method, double dt);

/// Notes a problem if `dt` distorts the action potential of one of the cells.
void check_time_step(std::span<const CellKeys> cells, const CellNumerics& numerics, double dt, Problems& problems);

/// Raises the level of repolarization if one of the cells rests too near it. Paced quickly, that cell would not fall
/// through it, and its beats would run into one.
void fit_repolarization(Thresholds& thresholds, std::span<const CellKeys> cells, Method method, double dt);

}  // namespace vivace::cardiac
