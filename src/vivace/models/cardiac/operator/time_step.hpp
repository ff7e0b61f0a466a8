#pragma once

#include <algorithm>
#include <cmath>

#include "vivace/core/keys.hpp"

namespace vivace::cardiac {

inline constexpr double default_time_step = 0.02;  // ms

/// The key `step` of a [time] table.
struct TimeStep {
    double step = default_time_step;
    void declare(Keys& keys) { keys.add("step", step, "Of the cell model.").unit("ms").at_least(1e-6).at_most(1); }
};

/// The first step that starts at or after `time`.
inline std::int64_t step_at(double time, double dt) {
    return static_cast<std::int64_t>(std::min(std::ceil(time / dt * (1 - 1e-11)), 1e18));
}

}  // namespace vivace::cardiac
