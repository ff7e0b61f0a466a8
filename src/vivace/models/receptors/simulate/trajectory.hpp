#pragma once

#include "vivace/engine/state/archive.hpp"
#include "vivace/io/particles/discs.hpp"
#include "vivace/models/receptors/simulate/case.hpp"

namespace vivace {
class ResultsFolder;
}

namespace vivace::receptors {

/// The first replica over time. Each frame is a file of its own in frames/, so that a kill costs none of them, and
/// the trajectory is made from those whenever the run stops.
class Trajectory {
public:
    explicit Trajectory(const SimulateCase& parameters) : case_(parameters) {}

    /// Whether an output at this time is to be a frame.
    bool is_due(double time) const;
    /// Writes the next frame, on the root; then all ranks count() it.
    void write(double time, const std::vector<Pose>& poses, ResultsFolder& folder) const;
    void count(std::int64_t step) { steps_.push_back(step); }

    std::size_t frames() const { return steps_.size(); }

    void assemble(ResultsFolder& folder) const;
    void state(Archive& archive);

private:
    double time_of(std::size_t frame) const { return static_cast<double>(steps_[frame]) * case_.method.step; }
    DiscFrame read(const ResultsFolder& folder, std::size_t number) const;

    const SimulateCase& case_;
    std::vector<std::int64_t> steps_;  ///< of the frames
};

}  // namespace vivace::receptors
