#pragma once

// Fuzzy self-tuning particle swarm optimization (FST-PSO; Nobile et al. 2018): a global search of the unit cube
// with nothing to tune. Its particles never settle, so finish with least_squares.hpp.

#include <functional>

#include "vivace/numerics/random_stream.hpp"
#include "vivace/numerics/unit_cube.hpp"

namespace vivace {

/// How one particle moves next. The speeds are shares of the cube's side.
struct PsoCoefficients {
    double inertia, social, cognitive, slowest, fastest;
};

/// The fuzzy rules. `change` runs from -1 (the last move was a great gain) to 1 (a great loss), and `distance` from
/// 0 (at the swarm's best point) to 1 (a diagonal away).
PsoCoefficients coefficients_for(double change, double distance);

/// Scores a whole swarm at once, so that it can be one launch or one round of runs. Lower is better; what is not
/// finite counts as the worst.
using SwarmObjective = std::function<std::vector<double>(const std::vector<CubePoint>&)>;

struct SwarmSize {
    int particles = 0;  ///< by default 10 + 2 sqrt(dimensions)
    int iterations = 100;
};

struct SwarmResult {
    Minimum best;
    std::vector<double> trace;  ///< the best value at the start and after each iteration
};

SwarmResult search_by_swarm(std::size_t dimensions, const SwarmObjective& objective, SwarmSize size,
                            RandomStream random);

}  // namespace vivace
