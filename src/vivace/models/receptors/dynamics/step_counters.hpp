#pragma once

#include <cstdint>

namespace vivace::receptors {

/// What stepping has cost, and how often its two guards were needed.
struct StepCounters {
    std::int64_t fine_steps = 0;  ///< of one particle
    std::int64_t leaps = 0;       ///< free propagations of one particle over a span
    std::int64_t misses = 0;      ///< pairs that were left out of a span, and ended it within their cut-off
    std::int64_t clamps = 0;      ///< steps of a pair whose drift was cut short

    void operator+=(const StepCounters& other) {
        fine_steps += other.fine_steps;
        leaps += other.leaps;
        misses += other.misses;
        clamps += other.clamps;
    }
};

}  // namespace vivace::receptors
