#pragma once

#include "vivace/core/setting.hpp"
#include "vivace/engine/run/sink.hpp"

namespace vivace {

/// A simulation that its caller steps, looks at, changes and copies. It keeps its series, and writes nothing.
/// Every call is collective.
class Session {
public:
    /// Throws InputError for a task that has no time of its own, such as a fit.
    Session(LoadedCase loaded, const Context& context);

    /// A copy that goes on by itself, on the same device and ranks.
    Session(Session& original, Log& log);

    /// Moves toward `until`, for about a second at most, and returns whether it has got there.
    bool advance(double until);

    /// Gives changeable keys other values from now on. After an InputError, all is as it was.
    void change(const Settings& settings);

    /// The case that repeats all that has been done.
    Json resolved() const { return execution_.resolved(); }

    /// What has been found so far.
    RunResult result();

    /// These last until the next advance() or change().
    TimeLoop& loop() const { return *execution_.job().as_time_loop(); }
    Simulation& simulation() const { return loop().simulation(); }

    const Context& context() const { return execution_.context(); }

private:
    /// `plan` is room for what prepare() returns.
    Session(LoadedCase loaded, const Context& context, Plan plan);

    std::shared_ptr<LoadedCase> loaded_;  // which copies share
    Execution execution_;
    RunRecord record_;
};

}  // namespace vivace
