#include "vivace/models/cardiac/monodomain/pulses.hpp"

#include "vivace/models/cardiac/operator/time_step.hpp"

namespace vivace::cardiac {

void Pulses::declare_timing(Keys& keys) {
    keys.add("duration", duration, "Of each pulse.").unit("ms").above(0);
    keys.add("start", start, "Of the first pulse.").unit("ms").at_least(0);
    keys.add("period", period, "From one pulse to the next.").unit("ms").above(0);
    keys.add("beats", beats, "How many pulses.").at_least(1);
}

void Pulses::check_timing(std::string_view table, double step, Problems& problems) const {
    if (duration < step * (1 - 1e-9))
        problems.add(key_path(table, "duration"), "is shorter than the time step, {} ms.", step);
    if (beats > 1 && duration >= period)
        problems.add(key_path(table, "duration"), "must be shorter than the period, {} ms.", period);
}

bool Pulses::acts_at(std::int64_t step, double dt) const {
    const double beat = std::min(std::floor(((static_cast<double>(step) + 1e-6) * dt - start) / period), beats - 1.0);
    return beat >= 0 && step < step_at(start + beat * period + duration, dt);
}

std::vector<double> coupling_intervals(double longest, double shortest, double step) {
    std::vector<double> intervals;
    for (int i = 0; longest - i * step >= shortest - 1e-9; ++i) intervals.push_back(longest - i * step);
    return intervals;
}

}  // namespace vivace::cardiac
