#include "vivace/engine/run/session.hpp"

#include <nlohmann/json.hpp>

#include "vivace/core/error.hpp"

namespace vivace {

Session::Session(LoadedCase loaded, const Context& context) : loaded_(std::move(loaded)), context_(context) {
    loaded_.check_start_from();
    loaded_.prepare(context_);
    job_ = loaded_.parameters().start(context_);
    timeline_ = job_->timeline();
    if (timeline_.simulation == nullptr) {
        throw InputError("the task {} is not one simulation in time, so it has no steps to take. Run it whole.",
                         loaded_.full_task());
    }
    loaded_.take_start_from(*job_, context_.ranks);
}

bool Session::advance(double until) {
    if (!reached(timeline_.end, until)) {
        throw InputError("cannot advance to {0:.6g} {2}, since the case ends at {1:.6g} {2}. Give it a later end.",
                         until, timeline_.end, timeline_.unit);
    }
    Simulation& simulation = *timeline_.simulation;
    if (reached(simulation.time(), until)) return true;
    const std::int64_t before = simulation.steps();
    simulation.advance(until);
    if (simulation.steps() == before) {  // a model that has run out of memory stays where it is, and warns
        const std::vector<std::string>& warnings = context_.log.warnings();
        throw InputError("the simulation cannot go on. {}", warnings.empty() ? "" : warnings.back());
    }
    return reached(simulation.time(), until);
}

}  // namespace vivace
