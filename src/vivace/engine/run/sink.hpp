#pragma once

#include "vivace/engine/run/execution.hpp"

namespace vivace {

/// What a run has found. Only the root rank's is whole.
struct RunResult {
    bool finished = false;         ///< or else stopped
    bool short_of_memory = false;  ///< which is then why it stopped
    Outcome outcome;
    Json summary;
    Recording recording;  ///< of a simulation
    Geometry geometry;    ///< that its fields lie on
};

/// What is known of a run beside its state, and lasts through a stop.
struct RunRecord {
    double setup_seconds = 0, solve_seconds = 0;
    Communicator::Traffic traffic = {};
    int revision = 0;              ///< of the solver that began it
    std::size_t changes_made = 0;  ///< of the case's
    std::string state_hash = {};
    Json checksums = Json::object();  ///< of its inputs, on the root
};

/// Where a run delivers. This one takes nothing, and so leaves all in the result; a FolderSink writes a results folder.
/// run() makes the calls in the order in which they stand here. They are collective, unless they say otherwise.
class Sink {
public:
    virtual ~Sink() = default;

    /// Whether the run goes on from a state that the sink has. It may then complete the case, which is not yet
    /// prepared.
    virtual bool resumes(LoadedCase& /*loaded*/, const Context& /*context*/) { return false; }

    /// Throws InputError if it cannot take the prepared case. A run that resumes gets its record back.
    virtual void admit(LoadedCase& /*loaded*/, const Plan& /*plan*/, RunRecord& /*record*/) {}

    /// Gives a run that resumes its state. Until this call, the sink must have changed nothing.
    virtual void open(Job& /*job*/) {}
    virtual Destination destination() const { return {}; }

    /// Called before each piece of work. Not collective.
    virtual void watch(Job& /*job*/) {}

    /// This rank's vote for a save() after a piece of work. Not collective.
    virtual bool wants_state() const { return false; }

    /// Called when a rank has voted for it, and at the end. Returns the state's hash, if it has found that on the way.
    virtual std::optional<std::string> save(Job& /*job*/, const RunRecord& /*record*/) { return {}; }
    /// Takes the result, also of a run that has failed.
    virtual void close(const RunResult& /*result*/) {}
};

}  // namespace vivace
