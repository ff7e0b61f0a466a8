#pragma once

#include "vivace/engine/run/simulation.hpp"
#include "vivace/models/agents/output/measurements.hpp"
#include "vivace/models/agents/setup/compiled_model.hpp"

namespace vivace::agents {

/// The unit in which people are shown the times of a run that has lasted so many minutes.
struct ShownTime {
    explicit ShownTime(double duration) : unit(duration >= 360 ? "h" : "min"), minutes(duration >= 360 ? 60 : 1) {}
    std::string unit;
    double minutes;  ///< in that unit

    std::string text(double time, int digits) const { return fmt::format("{:.{}g} {}", time / minutes, digits, unit); }
};

/// Gives the outcome its results, its answer, its facts and the small tables. For the root alone.
void add_results(const CompiledModel& model, const Measurements& measurements, const History& history,
                 Outcome& outcome);

}  // namespace vivace::agents
