#include "vivace/engine/run/folder_sink.hpp"

#include "vivace/comm/collectives.hpp"
#include "vivace/core/edit_toml.hpp"
#include "vivace/core/error.hpp"
#include "vivace/core/resources.hpp"
#include "vivace/core/text.hpp"
#include "vivace/engine/case/fingerprint.hpp"
#include "vivace/engine/output/kept_inputs.hpp"
#include "vivace/engine/output/report.hpp"
#include "vivace/io/files.hpp"

namespace vivace {

std::string title_of(const std::filesystem::path& file) {
    const bool named_by_folder = file.stem() == "case" || file.stem() == "study";
    return named_by_folder ? absolute(file).lexically_normal().parent_path().filename() : file.stem();
}

/// Keys that the case leaves out then keep their stored values.
bool FolderSink::resumes(LoadedCase& loaded, const Context& context) {
    context_ = &context;
    as_written_ = loaded.document();
    if (options_.mode != ResultsFolder::Mode::resume) return false;
    const std::filesystem::path file = options_.out / "case.toml";
    int has_state = 0;
    std::string text;
    on_root(ranks(), [&] {
        has_state = has_checkpoint(checkpoint_) ? 1 : 0;
        if (has_state != 0 && exists(file)) text = read_file(file);
    });
    resuming_ = all_gather(ranks(), has_state)[0] != 0;
    if (!resuming_) return false;
    LoadedCase::Kept kept = loaded.keep_stored(Document(all_gather_text(ranks(), text)[0], file));
    if (!kept.differing.empty())
        context.log.note("left out, and so kept as in {}: {}", file.string(), listed(kept.differing, "and"));
    free_keys_ = std::move(kept.retired);
    std::ranges::copy(loaded.parameters().free_keys(), back_inserter(free_keys_));
    return true;
}

void FolderSink::admit(LoadedCase& loaded, const Plan& plan, RunRecord& record) {
    task_ = loaded.full_task();
    resolved_ = loaded.resolved();
    inputs_ = plan.inputs;
    checkpoint_every_ = loaded.parameters().output_keys().checkpoint_every;
    on_root(ranks(), [&] {
        std::vector<std::filesystem::path> read = plan.inputs;
        read.push_back(as_written_.value().file());
        folder_ = std::make_unique<ResultsFolder>(options_.out, options_.mode, plan.files, read);
        if (options_.mode == ResultsFolder::Mode::resume && has_checkpoint(checkpoint_) != resuming_)
            throw InputError("another run has just written to {}.", options_.out.string());
        record.checksums = input_checksums(plan.inputs);
        fingerprint_ = fingerprint(resolved_, record.checksums);
    });
    if (resuming_) {
        const SoundCheckpoint& stored = stored_.emplace(checkpoint_, ranks());
        on_root(ranks(), [&] { take_up(stored.manifest(), loaded, record); });
        record.changes_made = all_gather(ranks(), record.changes_made)[0];
        is_brief_ = all_gather(ranks(), is_brief_ ? 1 : 0)[0] != 0;
    }
    if (!is_brief_) on_root(ranks(), [&] { require_disk(plan.disk); });
}

/// What the folder holds now is either part of these bytes, or about to be removed.
void FolderSink::require_disk(double bytes) const {
    constexpr double least = 1e7;  // below which the estimate says little
    if (bytes < least) return;
    const double room = free_disk_bytes(options_.out) + folder_->bytes();
    if (bytes <= room) return;
    throw InputError(
        "this run needs about {} of disk, and {} has room for {}. Choose another place with --out, or write less, with "
        "a longer output.every or fewer output.fields.",
        format_bytes(bytes), options_.out.string(), format_bytes(room));
}

void FolderSink::take_up(const Json& manifest, const LoadedCase& loaded, RunRecord& record) {
    require_same_case(manifest.value("case", Json::object()), fingerprint_, as_written_.value(), free_keys_);
    record.solve_seconds = manifest.value("solve_seconds", 0.0);
    record.changes_made = manifest.value("changes_made", std::size_t{0});
    is_brief_ = manifest.value("brief", Json()) == true;
    for (const Json& warning : manifest.value("warnings", Json::array()))
        context_->log.warn("{}", warning.get<std::string>());
    record.revision = manifest.value("revision", 0);
    if (record.revision == loaded.revision()) return;
    context_->log.warn(
        "The earlier part of this run came from another release's solver, whose results differ (revision {}, and "
        "now {}). Run it again with --force for the result of one solver.",
        record.revision, loaded.revision());
}

void FolderSink::open(Job& job) {
    if (stored_) {
        stored_->restore(job, ranks());
        if (!is_brief_) on_root(ranks(), [&] { job.require_recorded(*folder_); });
        if (!stored_->damage().empty()) context_->log.warn("{} The checkpoint before it was used.", stored_->damage());
        context_->log.note("resuming at {}", job.progress().position);
    }
    on_root(ranks(), [&] {
        // Files are forced to disk together, before a checkpoint or the summary counts on them. A checkpoint that is
        // already there counts on the case.
        const Durability listed = is_brief_ ? Durability::in_cache : Durability::on_disk;
        folder_->set_durability(resuming_ ? listed : Durability::in_cache, listed);
        folder_->open(resuming_);
        if (stored_) stored_->discard_damaged();
        // Where the folder's own case is the one that runs, it keeps the comments that it has been given.
        const Json values = is_brief_ ? resolved_ : naming_copies(resolved_, keep_inputs(*folder_, inputs_));
        const bool is_own = folder_->is_input("case.toml");
        folder_->write("case.toml",
                       is_own ? edited_into(read_file(options_.out / "case.toml"), values) : to_toml(values));
        folder_->set_durability(Durability::in_cache, listed);
    });
    since_saved_ = {};
    if (is_brief_) since_shown_.emplace();  // most of these are over before anyone could look
}

Destination FolderSink::destination() const {
    if (is_brief_) return {.keeps_frames = false};
    return {.has_folder = true, .folder = folder_.get()};
}

void FolderSink::watch(Job& job) {
    if (!folder_ || (since_shown_ && since_shown_->seconds() < 1)) return;
    since_shown_.emplace();
    const Job::Progress progress = job.progress();
    try {
        folder_->write("progress.json", json_text({{"fraction", progress.fraction}, {"position", progress.position}}));
    } catch (const SystemError&) {  // a file that matters will report the same, on all ranks together
    }
}

std::optional<std::string> FolderSink::save(Job& job, const RunRecord& record) {
    if (is_brief_ && job.finished()) return {};
    const Log::Stage stage(context_->log, "writing the checkpoint");
    job.force_output_to_disk();
    on_root(ranks(), [&] { folder_->force_to_disk(); });
    const Json about{{"version", build().version},
                     {"task", task_},
                     {"position", job.progress().position},
                     {"solve_seconds", record.solve_seconds},
                     {"warnings", context_->log.warnings()},
                     {"case", fingerprint_},
                     {"revision", record.revision},
                     {"changes_made", record.changes_made},
                     {"brief", is_brief_}};
    std::string hash = write_checkpoint(checkpoint_, job, about, ranks(), context_->device);
    since_saved_ = {};
    return hash;
}

void FolderSink::close(const RunResult& result) {
    on_root(ranks(), [&] {
        if (is_brief_) return write_briefly(result);
        for (const auto& [name, table] : result.outcome.tables) {
            const Series* numbers = std::get_if<Series>(&table);
            numbers != nullptr ? folder_->write(name, to_csv(*numbers))
                               : folder_->write(name, std::get<std::string>(table));
        }
        write_report(*folder_, options_.title, result.outcome, result.summary);
        folder_->remove("progress.json");
    });
}

void FolderSink::write_briefly(const RunResult& result) {
    const Series& series = result.recording.series;
    if (!series.rows.empty()) folder_->write("series.csv", to_csv(series));
    Json summary = result.summary;
    summary["brief"] = true;
    folder_->write("summary.json", json_text(summary));
    folder_->remove("progress.json");
    if (!result.finished) return;
    remove_checkpoint(checkpoint_);
    std::error_code not_empty;
    std::filesystem::remove(checkpoint_, not_empty);
}

}  // namespace vivace
