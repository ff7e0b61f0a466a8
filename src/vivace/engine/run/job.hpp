#pragma once

#include "vivace/engine/state/archive.hpp"

namespace vivace {

class ResultsFolder;
class TimeLoop;
struct Destination;
struct Outcome;

/// What the run loop drives: work that comes in short pieces, between any two of which it can be saved and stopped.
/// Models do not implement this; they write a Simulation or a Task, and the engine makes a job of it.
/// Every call is collective.
class Job : public Stateful {
public:
    struct Progress {
        double fraction;
        std::string position;  ///< "120 of 500 ms"
        std::int64_t steps;
    };
    virtual Progress progress() const = 0;
    virtual bool finished() const = 0;

    virtual void work() = 0;
    /// Takes the output that is due, if any. Called before the first piece of work and after each.
    virtual void record(const Destination& /*destination*/) {}
    /// Throws InputError if the folder has lost what was recorded before the checkpoint. Called on the root alone.
    virtual void require_recorded(const ResultsFolder& /*folder*/) const {}

    /// Waits until what the ranks have recorded by themselves is on disk. Called before each checkpoint.
    virtual void force_output_to_disk() {}
    /// Writes the files that hold what was recorded, also after a failure. `folder` is null but on the root.
    virtual void flush(ResultsFolder* /*folder*/) {}
    /// Says what was found, finished or not.
    virtual void conclude(Outcome& outcome, const Destination& destination) = 0;

    /// Null unless the job is one simulation.
    virtual TimeLoop* as_time_loop() { return nullptr; }
};

}  // namespace vivace
