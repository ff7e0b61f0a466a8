#pragma once

#include "vivace/engine/case/model.hpp"
#include "vivace/engine/run/simulation.hpp"

namespace vivace {

/// A simulation that its caller steps and looks at. It writes nothing.
class Session {
public:
    /// Throws InputError for a task that has no time of its own, such as a fit.
    Session(LoadedCase loaded, const Context& context);

    /// Moves toward `until`, for about a second at most, and returns whether it has got there.
    bool advance(double until);

    const Timeline& timeline() const { return timeline_; }
    const Context& context() const { return context_; }

private:
    LoadedCase loaded_;
    Context context_;
    std::unique_ptr<Job> job_;
    Timeline timeline_;
};

}  // namespace vivace
