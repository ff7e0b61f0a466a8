#include "vivace/engine/session.hpp"

#include "vivace/core/error.hpp"
#include "vivace/engine/context/input_cache.hpp"
#include "vivace/engine/run.hpp"

namespace vivace {
namespace {

constexpr Destination series_alone{.keeps_frames = false};

Execution started(LoadedCase& loaded, Context context, Plan& plan) {
    if (!context.inputs) context.inputs = std::make_shared<InputCache>();
    loaded.check_start_from();
    plan = loaded.prepare(context);
    return {loaded, context};
}

/// For another run in the same place.
Context sibling_of(const Context& context, Log& log) {
    for (const std::string& warning : context.log.warnings()) log.keep_warning(warning);
    return {.device = context.device,
            .ranks = context.ranks,
            .log = log,
            .ranks_on_host = context.ranks_on_host,
            .inputs = context.inputs};
}

}  // namespace

Session::Session(LoadedCase loaded, const Context& context) : Session(std::move(loaded), context, Plan()) {}

Session::Session(LoadedCase loaded, const Context& context, Plan plan)
    : loaded_(std::make_shared<LoadedCase>(std::move(loaded))),
      execution_(started(*loaded_, context, plan)),
      record_{.revision = loaded_->revision()} {
    if (execution_.job().as_time_loop() == nullptr) {
        throw InputError("the task {} is not one simulation in time, so it has no steps to take. Run it whole.",
                         loaded_->full_task());
    }
    execution_.watch_inputs(plan.inputs);
    loaded_->take_start_from(loop(), context.ranks);
    loop().record(series_alone);
}

Session::Session(Session& original, Log& log)
    : loaded_(original.loaded_),
      execution_(original.execution_, sibling_of(original.context(), log)),
      record_(original.record_) {}

bool Session::advance(double until) {
    if (!reached(loop().end(), until)) {
        throw InputError("cannot advance to {0:.6g} {2}, since the case ends at {1:.6g} {2}. Give it a later end.",
                         until, loop().end(), loop().time_unit());
    }
    if (reached(simulation().time(), until)) return true;
    const auto done = [&] {
        return std::tuple(simulation().time(), simulation().steps(), loop().recording().series.rows.size());
    };
    const auto before = done();
    const Stopwatch working;
    execution_.work(series_alone, until);
    record_.solve_seconds += working.seconds();
    loop().record(series_alone);
    if (done() == before) {  // a model that has run out of memory stays where it is, and warns
        const std::vector<std::string>& warnings = context().log.warnings();
        throw InputError("the simulation cannot go on. {}", warnings.empty() ? "" : warnings.back());
    }
    return reached(simulation().time(), until);
}

void Session::change(const Settings& settings) {
    std::vector<std::string> assignments;
    assignments.reserve(settings.size());
    for (const Setting& setting : settings) assignments.push_back(setting.text());
    if (!settings.empty()) execution_.change_now(std::move(assignments), series_alone);
}

RunResult Session::result() {
    record_.state_hash = state_hash(loop(), context().ranks, context().device);
    RunResult found = conclude(execution_, record_, series_alone);
    found.recording = loop().recording();
    return found;
}

}  // namespace vivace
