#include "vivace/engine/run/run.hpp"

#include "vivace/comm/collectives.hpp"
#include "vivace/core/edit_toml.hpp"
#include "vivace/core/error.hpp"
#include "vivace/core/resources.hpp"
#include "vivace/core/text.hpp"
#include "vivace/engine/case/fingerprint.hpp"
#include "vivace/engine/output/kept_inputs.hpp"
#include "vivace/engine/output/report.hpp"
#include "vivace/engine/run/job.hpp"
#include "vivace/engine/signals.hpp"
#include "vivace/engine/state/checkpoint.hpp"
#include "vivace/io/files.hpp"

namespace vivace {
namespace {

class Run {
public:
    Run(LoadedCase& loaded, const Context& context, const RunOptions& options)
        : loaded_(loaded),
          context_(context),
          ranks_(context.ranks),
          options_(options),
          checkpoint_(options.out / "checkpoint"),
          revision_(loaded.revision()) {}

    RunResult execute() {
        set_up();
        RunResult result;
        try {
            loop();
        } catch (const Error& error) {
            if (error.status() == Exit::other) throw;  // perhaps on this rank alone, and perhaps the disk's fault
            result.outcome.answer = error.what();
            job_->flush(folder_.get());
            write_summary("failed", result);
            throw;
        }
        save();  // also at the end: a later run may start from it, or extend it
        result.finished = job_->finished();
        result.short_of_memory = short_of_memory_;
        job_->flush(folder_.get());
        job_->conclude(result.outcome, folder_.get());
        if (!result.finished)
            result.outcome.answer.insert(0, fmt::format("Stopped at {}. ", job_->progress().position));
        write_summary(result.finished ? "finished" : "stopped", result);
        return result;
    }

private:
    /// Everything that can find bad input comes before the folder is opened.
    void set_up() {
        const Document as_written = loaded_.document();
        const bool resuming = read_stored_case();
        if (!resuming) fail_together(ranks_, [&] { loaded_.check_start_from(); });
        const Plan plan = loaded_.prepare(context_);
        for (const auto& [name, size] : plan.sizes) context_.log.note("{}: {}", name, size);
        const Json resolved = loaded_.resolved();
        on_root(ranks_, [&] {
            std::vector<std::filesystem::path> read = plan.inputs;
            read.push_back(as_written.file());
            folder_ = std::make_unique<ResultsFolder>(options_.out, options_.mode, plan.files, read);
            if (options_.mode == ResultsFolder::Mode::resume && has_checkpoint(checkpoint_) != resuming)
                throw InputError("another run has just written to {}.", options_.out.string());
            checksums_ = input_checksums(plan.inputs);
            fingerprint_ = fingerprint(resolved, checksums_);
        });
        std::optional<SoundCheckpoint> sound;
        if (resuming) {
            sound.emplace(checkpoint_, ranks_);
            on_root(ranks_, [&] { take_up(sound->manifest(), as_written); });
        }
        job_ = loaded_.parameters().start(context_);
        if (sound) {
            sound->restore(*job_, ranks_);
            on_root(ranks_, [&] { job_->require_recorded(*folder_); });
            if (!sound->damage().empty()) context_.log.warn("{} The checkpoint before it was used.", sound->damage());
            context_.log.note("resuming at {}", job_->progress().position);
        } else {
            loaded_.take_start_from(*job_, ranks_);
        }
        on_root(ranks_, [&] {
            folder_->open(resuming);
            if (sound) sound->discard_damaged();
            write_case(naming_copies(resolved, keep_inputs(*folder_, plan.inputs)));
        });
        setup_seconds_ = clock_.seconds();
    }

    /// Returns whether the run goes on from a checkpoint. Keys that the case leaves out then keep their stored values.
    bool read_stored_case() {
        if (options_.mode != ResultsFolder::Mode::resume) return false;
        const std::filesystem::path file = options_.out / "case.toml";
        int resuming = 0;
        std::string text;
        on_root(ranks_, [&] {
            resuming = has_checkpoint(checkpoint_) ? 1 : 0;
            if (resuming != 0 && exists(file)) text = read_file(file);
        });
        if (all_gather(ranks_, resuming)[0] == 0) return false;
        LoadedCase::Kept kept = loaded_.keep_stored(Document(all_gather_text(ranks_, text)[0], file));
        if (!kept.differing.empty())
            context_.log.note("left out, and so kept as in {}: {}", file.string(), listed(kept.differing, "and"));
        free_keys_ = std::move(kept.retired);
        std::ranges::copy(loaded_.parameters().free_keys(), back_inserter(free_keys_));
        return true;
    }

    /// Where the folder's own case is the one that runs, it keeps the comments that it has been given.
    void write_case(const Json& resolved) const {
        folder_->write("case.toml", folder_->is_input("case.toml")
                                        ? edited_into(read_file(options_.out / "case.toml"), resolved)
                                        : to_toml(resolved));
    }

    void take_up(const Json& manifest, const Document& as_written) {
        require_same_case(manifest.value("case", Json::object()), fingerprint_, as_written, free_keys_);
        solve_seconds_ = manifest.value("solve_seconds", 0.0);
        for (const Json& warning : manifest.value("warnings", Json::array()))
            context_.log.warn("{}", warning.get<std::string>());
        revision_ = manifest.value("revision", 0);
        if (revision_ == loaded_.revision()) return;
        context_.log.warn(
            "The earlier part of this run came from another release's solver, whose results differ (revision {}, and "
            "now {}). Run it again with --force for the result of one solver.",
            revision_, loaded_.revision());
    }

    void loop() {
        struct Votes {
            int stop = 0, save = 0;
            void operator+=(const Votes& other) { stop += other.stop, save += other.save; }
        };
        Stopwatch since_saved;
        StopSignals::take_request();  // of something else that this thread has run
        job_->record(folder_.get());
        while (!job_->finished()) {
            show_progress();
            work();
            job_->record(folder_.get());

            short_of_memory_ = StopSignals::take_request();
            const bool stop = short_of_memory_ || StopSignals::received() ||
                              (options_.max_seconds && clock_.seconds() >= *options_.max_seconds);
            const bool due = since_saved.seconds() >= loaded_.parameters().output_keys().checkpoint_every;
            const Votes votes = all_sum(ranks_, Votes{stop ? 1 : 0, due ? 1 : 0});
            if (votes.stop > 0) break;
            if (votes.save > 0 && !job_->finished()) {
                save();
                since_saved = {};
            }
        }
        context_.log.clear_bar();
    }

    void work() {
        const Stopwatch working;
        const Communicator::Traffic before = ranks_.traffic();
        job_->work();
        context_.device.synchronize();
        solve_seconds_ += working.seconds();
        const Communicator::Traffic after = ranks_.traffic();
        traffic_.messages += after.messages - before.messages;
        traffic_.bytes += after.bytes - before.bytes;
        traffic_.gathers += after.gathers - before.gathers;
    }

    void show_progress() {
        const Job::Progress progress = job_->progress();
        context_.log.progress(progress.fraction, progress.position);
        if (!folder_ || clock_.seconds() < next_shown_) return;
        next_shown_ = clock_.seconds() + 1;
        try {
            folder_->write("progress.json",
                           json_text({{"fraction", progress.fraction}, {"position", progress.position}}));
        } catch (const SystemError&) {  // a file that matters will report the same, on all ranks together
        }
    }

    void save() {
        job_->await_output();
        hash_ = state_hash(*job_, ranks_, context_.device);
        const Json about{{"version", build().version},
                         {"task", loaded_.full_task()},
                         {"position", job_->progress().position},
                         {"state_hash", hash_},
                         {"solve_seconds", solve_seconds_},
                         {"warnings", context_.log.warnings()},
                         {"case", fingerprint_},
                         {"revision", revision_}};
        write_checkpoint(checkpoint_, *job_, about, ranks_);
    }

    void write_summary(const std::string& status, RunResult& result) {
        const Device device = context_.device;
        const bool failed = status == "failed";
        result.summary = {{"format", 1},
                          {"model", loaded_.model()},
                          {"task", loaded_.task()},
                          {"status", status},
                          {"results", result.outcome.results},
                          {"warnings", context_.log.warnings()},
                          {"state_hash", failed ? Json() : Json(hash_)},
                          {"performance",
                           {{"setup_seconds", setup_seconds_},
                            {"solve_seconds", solve_seconds_},
                            {"steps", job_->progress().steps},
                            {"peak_bytes", std::ranges::max(all_gather(ranks_, device.peak_bytes()))},
                            {"device", device.is_gpu() ? "cuda" : "cpu"},
                            {"hardware", device.model()},
                            {"threads", device.threads()},
                            {"ranks", ranks_.size()}}},
                          {"provenance",
                           {{"version", build().version},
                            {"commit", build().commit},
                            {"revision", revision_},
                            {"inputs", checksums_}}}};
        if (const auto most = std::ranges::max(all_gather(ranks_, traffic_), {}, &Communicator::Traffic::bytes);
            most.gathers > 0) {
            result.summary["performance"].update(
                {{"sent_bytes", most.bytes}, {"sent_messages", most.messages}, {"gathers", most.gathers}});
        }
        if (failed) result.summary["error"] = result.outcome.answer;
        on_root(ranks_, [&] {
            write_report(*folder_, options_.title, result.outcome, result.summary);
            folder_->remove("progress.json");
        });
    }

    const StopSignals signals_;
    const Stopwatch clock_;
    LoadedCase& loaded_;
    const Context& context_;
    const Communicator& ranks_;
    const RunOptions& options_;
    const std::filesystem::path checkpoint_;
    int revision_;                           // of the solver that began the run
    std::unique_ptr<ResultsFolder> folder_;  // on the root alone, like the next two
    Json checksums_, fingerprint_;
    std::unique_ptr<Job> job_;
    std::vector<std::string> free_keys_;  // which may differ from the checkpoint's
    std::string hash_;
    bool short_of_memory_ = false;
    Communicator::Traffic traffic_;
    double setup_seconds_ = 0, solve_seconds_ = 0, next_shown_ = 0;
};

}  // namespace

std::string title_of(const std::filesystem::path& file) {
    const bool named_by_folder = file.stem() == "case" || file.stem() == "study";
    return named_by_folder ? absolute(file).lexically_normal().parent_path().filename() : file.stem();
}

RunResult run(LoadedCase& loaded, const Context& context, const RunOptions& options) {
    return Run(loaded, context, options).execute();
}

}  // namespace vivace
