#include "vivace/engine/run.hpp"

#include "vivace/comm/collectives.hpp"
#include "vivace/core/error.hpp"
#include "vivace/engine/context/input_cache.hpp"
#include "vivace/engine/output/summary.hpp"

namespace vivace {
namespace {

Json performance_of(const Execution& execution, const RunRecord& record) {
    const Communicator& ranks = execution.context().ranks;
    const Device device = execution.context().device;
    Json facts{{"setup_seconds", record.setup_seconds},
               {"solve_seconds", record.solve_seconds},
               {"steps", execution.job().progress().steps},
               {"peak_bytes", std::ranges::max(all_gather(ranks, device.peak_bytes()))},
               {"device", device.is_gpu() ? "cuda" : "cpu"},
               {"hardware", device.model()},
               {"threads", device.threads()},
               {"ranks", ranks.size()}};
    for (const auto& [stage, seconds] : execution.context().log.stages()) facts["stages"][stage] = seconds;
    const auto most = std::ranges::max(all_gather(ranks, record.traffic), {}, &Communicator::Traffic::bytes);
    if (most.gathers > 0)
        facts.update({{"sent_bytes", most.bytes}, {"sent_messages", most.messages}, {"gathers", most.gathers}});
    return facts;
}

void timed_work(Execution& execution, const Destination& destination, RunRecord& record) {
    const Context& context = execution.context();
    const Stopwatch working;
    const Communicator::Traffic before = context.ranks.traffic();
    execution.work(destination);
    context.device.synchronize();
    record.solve_seconds += working.seconds();
    const Communicator::Traffic after = context.ranks.traffic();
    record.traffic.messages += after.messages - before.messages;
    record.traffic.bytes += after.bytes - before.bytes;
    record.traffic.gathers += after.gathers - before.gathers;
}

void save(const Execution& execution, Sink& sink, RunRecord& record) {
    record.changes_made = execution.changes_made();
    const std::optional<std::string> hash = sink.save(execution.job(), record);
    record.state_hash =
        hash ? *hash : state_hash(execution.job(), execution.context().ranks, execution.context().device);
}

/// The ranks vote at each pause, so that all stop and save at the same step.
void work_through(Execution& execution, Sink& sink, RunRecord& record) {
    struct Votes {
        bool stop = false, save = false;
        void operator+=(const Votes& other) { *this = {stop || other.stop, save || other.save}; }
    };
    const Context& context = execution.context();
    execution.job().record(sink.destination());
    while (!execution.job().finished()) {
        const Job::Progress progress = execution.job().progress();
        context.log.progress(progress.fraction, progress.position);
        sink.watch(execution.job());
        timed_work(execution, sink.destination(), record);
        execution.job().record(sink.destination());
        const Votes votes = all_sum(context.ranks, Votes{context.stop.is_requested(), sink.wants_state()});
        if (votes.stop) break;
        if (votes.save && !execution.job().finished()) save(execution, sink, record);
    }
    context.log.clear_bar();
}

}  // namespace

RunResult run(LoadedCase& loaded, Context context, Sink& sink) {
    const Stopwatch clock;
    if (!context.inputs && !loaded.parameters().changes.empty()) context.inputs = std::make_shared<InputCache>();
    const bool resumes = sink.resumes(loaded, context);
    if (!resumes) fail_together(context.ranks, [&] { loaded.check_start_from(); });
    const Plan plan = loaded.prepare(context);
    for (const auto& [name, size] : plan.sizes) context.log.note("{}: {}", name, size);
    RunRecord record{.revision = loaded.revision()};
    sink.admit(loaded, plan, record);
    Execution execution(loaded, context, record.changes_made);
    if (!loaded.parameters().changes.empty()) execution.watch_inputs(plan.inputs);
    if (!resumes) loaded.take_start_from(execution.job(), context.ranks);
    sink.open(execution.job());
    record.setup_seconds = clock.seconds();

    const auto flush = [&] {
        if (sink.destination().has_folder) execution.job().flush(sink.destination().folder);
    };
    const auto deliver = [&](const std::string& error) {
        RunResult result = conclude(execution, record, sink.destination(), error);
        if (TimeLoop* loop = execution.job().as_time_loop()) result.recording = std::move(loop->recording());
        sink.close(result);
        return result;
    };
    try {
        work_through(execution, sink, record);
    } catch (const EditedInputError& error) {
        save(execution, sink, record);
        flush();
        deliver(error.what());
        throw;
    } catch (const Error& error) {
        if (error.status() == Exit::other) throw;  // perhaps on this rank alone, and perhaps the disk's fault
        flush();
        deliver(error.what());
        throw;
    }
    // A stop may have seconds to live, so its checkpoint comes first. At the end it comes last, and the frames' parts,
    // which are gone by then, never have to reach the disk. A later run may start from it, or extend it.
    const bool finished = execution.job().finished();
    if (!finished) save(execution, sink, record);
    try {
        flush();
    } catch (const Error&) {
        if (finished) save(execution, sink, record);
        throw;
    }
    if (finished) save(execution, sink, record);
    return deliver("");
}

RunResult run(LoadedCase& loaded, const Context& context, const FolderOptions& options) {
    const StopSignals signals(context.stop);
    FolderSink folder(options);
    return run(loaded, context, folder);
}

RunResult run(LoadedCase& loaded, const Context& context) {
    Sink none;
    return run(loaded, context, none);
}

RunResult conclude(const Execution& execution, const RunRecord& record, const Destination& destination,
                   const std::string& error) {
    Job& job = execution.job();
    const Context& context = execution.context();
    RunResult result;
    result.outcome.answer = error;
    if (error.empty()) {
        result.finished = job.finished();
        result.short_of_memory = !result.finished && context.stop.reason() == StopToken::Reason::memory;
        const Log::Stage stage(context.log, "finding the results");
        job.conclude(result.outcome, destination);
        if (!result.finished) result.outcome.answer.insert(0, fmt::format("Stopped at {}. ", job.progress().position));
    }

    TimeLoop* loop = job.as_time_loop();
    const Recording& recording = loop != nullptr ? loop->recording() : result.recording;
    ResultUnits units = execution.loaded().parameters().units();
    if (loop != nullptr) {
        units.rules.push_back({loop->time_unit(), {"time"}});
        result.geometry = loop->simulation().geometry();
    }
    result.summary = make_summary({.model = execution.loaded().model(),
                                   .task = execution.loaded().task(),
                                   .finished = result.finished,
                                   .error = error,
                                   .results = result.outcome.results,
                                   .units = units_of(units, result.outcome, recording.series, recording.frames),
                                   .warnings = context.log.warnings(),
                                   .state_hash = error.empty() ? record.state_hash : "",
                                   .performance = performance_of(execution, record),
                                   .provenance = {{"revision", record.revision}, {"inputs", record.checksums}}});
    return result;
}

}  // namespace vivace
