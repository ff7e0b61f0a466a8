#pragma once

#include "vivace/engine/state/archive.hpp"
#include "vivace/io/particles/discs.hpp"
#include "vivace/models/receptors/system/system.hpp"

namespace vivace {
class ResultsFolder;
}

namespace vivace::receptors {

/// The first replica over time. Each frame is a file of its own in frames/, so that a kill costs none of them, and
/// the trajectory is made from those whenever the run stops.
class Trajectory {
public:
    /// Times are in us.
    struct Options {
        std::vector<std::string> formats;
        double every;  ///< frames are at least this far apart
        double step, end;
    };

    /// The system must outlive it.
    Trajectory(const System& system, Options options) : system_(system), options_(std::move(options)) {}

    /// Whether an output at this time is to be a frame.
    bool is_due(double time) const;
    /// Writes the next frame, on the root; then all ranks count() it.
    void write(double time, const std::vector<Pose>& poses, ResultsFolder& folder) const;
    void count(std::int64_t step) { steps_.push_back(step); }

    std::size_t frames() const { return steps_.size(); }

    void assemble(ResultsFolder& folder) const;
    void state(Archive& archive);

private:
    double time_of(std::size_t frame) const { return static_cast<double>(steps_[frame]) * options_.step; }
    DiscFrame read(const ResultsFolder& folder, std::size_t number) const;

    const System& system_;
    Options options_;
    std::vector<std::int64_t> steps_;  ///< of the frames
};

}  // namespace vivace::receptors
