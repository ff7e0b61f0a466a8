#pragma once

#include "vivace/engine/state/archive.hpp"
#include "vivace/models/cardiac/tasks/tissue/keys.hpp"

namespace vivace::cardiac {

/// When the stimuli last acted. After a change the keys alone cannot tell: a stimulus may be gone, or be new and have
/// pulses in the past.
class PulseHistory {
public:
    /// The stimuli must outlive this.
    PulseHistory(std::span<const Stimulus> stimuli, Log& log) : stimuli_(stimuli), log_(log) {}

    /// Of the last beat by this time, or 0. Stimuli that follow each other within 150 ms make one beat.
    double last_onset(double time) const;

    /// At a change, it warns of a new stimulus that is already over.
    void state(Archive& archive, double time);

private:
    std::vector<double> last_pulses(double time) const;

    std::span<const Stimulus> stimuli_;
    Log& log_;
    double since_ = 0;             // the time of the last change
    std::vector<double> earlier_;  // the last pulse of each stimulus by then, or -1
};

}  // namespace vivace::cardiac
