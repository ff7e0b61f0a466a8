#pragma once

#include "vivace/engine/case/case.hpp"
#include "vivace/engine/output/frames.hpp"
#include "vivace/engine/run/job.hpp"
#include "vivace/engine/state/state_array.hpp"
#include "vivace/io/text/csv.hpp"

namespace vivace {

/// What the engine has kept of a simulation, for its last word.
struct History {
    const Series& series;
    const Frames& frames;   ///< complete on the root only
    bool has_folder;        ///< the same on every rank. Without one, figures and files are left out
    ResultsFolder* folder;  ///< null on other ranks
};

/// A model in time, spread over the ranks of its context: in space, or by replicas. Every call is collective.
class Simulation : public Stateful {
public:
    using Row = std::vector<std::pair<std::string, double>>;

    virtual double time() const = 0;
    virtual std::int64_t steps() const = 0;

    /// Moves toward `until` by steps of its own choosing. It returns on reaching or passing it, or earlier at a
    /// natural pause: about once a second, and at the same step on every rank. Where it pauses must not change a bit.
    virtual void advance(double until) = 0;

    /// The same on the way to an output. Output must not change a bit either, so a model that cuts its last step short
    /// at `until` does not do so here. It returns true before the step that would pass the output, and lets
    /// look_ahead() get there.
    virtual bool approach(double output, double until) {
        advance(std::min(output, until));
        return false;
    }
    /// Calls `look` while the state is that at the output, and then puts it back.
    virtual void look_ahead(double /*output*/, const std::function<void()>& /*look*/) {}

    /// A row of series.csv, less the time; the same on every rank.
    virtual Row observe() = 0;

    /// The named fields, and what they lie on; a model that declares no fields needs neither. Each rank gives a box of
    /// its own, or nothing.
    virtual std::vector<Field> fields(const std::vector<std::string>& /*names*/) { return {}; }
    virtual Geometry geometry() const { return ImageGrid{}; }

    /// This rank's state where it lies, for a caller who takes the steps. Asking must not change a bit.
    virtual std::vector<StateArray> arrays() { return {}; }

    // These serve only a run that has a folder. `folder` is null on all ranks but the root.

    /// Called before a run's first output, also when it resumes or has changed.
    virtual void begin_output(ResultsFolder* /*folder*/) {}
    /// Writes the model's own files for the output with this number.
    virtual void record(std::size_t /*output*/, ResultsFolder* /*folder*/) {}
    /// How many files frames/KIND-NNNNNN.h5 of each kind record() has written by the time of so many outputs.
    virtual std::size_t own_frames(std::size_t outputs) const { return outputs; }
    /// Throws InputError if the folder has lost what assemble() made of the outputs at these times. On the root alone.
    virtual void require_assembled(const ResultsFolder& /*folder*/, const std::vector<double>& /*times*/) const {}

    /// Puts together what record() wrote, whenever the run stops, also after a failure. Called on the root alone.
    virtual void assemble(ResultsFolder& /*folder*/) {}

    /// Gives the results so far, and writes the model's own files. It must not change a bit of the state.
    virtual void conclude(Outcome& outcome, const History& history) = 0;
};

/// Whether `time` has come to `target`, allowing for rounding.
inline bool reached(double time, double target) { return time >= target - 1e-11 * std::abs(target); }

/// Advances through any pauses.
void advance_to(Simulation& simulation, double until);

/// A plain run: the simulation from now to `end`, with a row and a frame at each output time.
std::unique_ptr<Job> time_loop(std::unique_ptr<Simulation> simulation, double end, const TimedOutput& output,
                               const Context& context);

}  // namespace vivace
