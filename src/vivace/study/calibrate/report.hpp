#pragma once

#include "vivace/engine/output/outcome.hpp"
#include "vivace/numerics/dense.hpp"
#include "vivace/study/calibrate/experiments.hpp"
#include "vivace/study/design.hpp"

namespace vivace {

struct Calibrated {
    CubePoint best;
    std::vector<double> residuals;  ///< there, weighted, of the experiments that were fitted
    Columns slopes;                 ///< of those, along each side of the unit cube
    bool noise_is_known = false;
    std::vector<double> trace;                ///< the swarm's least sum of squares, by iteration
    std::vector<std::filesystem::path> runs;  ///< at the best point, one for each experiment
};

/// Returns the text of comparison.csv.
std::string report_calibration(const std::vector<FreeParameter>& parameters, const std::vector<Experiment>& experiments,
                               const Calibrated& found, Log& log, Outcome& outcome);

}  // namespace vivace
