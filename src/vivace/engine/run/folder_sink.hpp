#pragma once

#include "vivace/engine/output/results_folder.hpp"
#include "vivace/engine/run/sink.hpp"
#include "vivace/engine/state/checkpoint.hpp"

namespace vivace {

struct FolderOptions {
    std::filesystem::path out;
    ResultsFolder::Mode mode = ResultsFolder::Mode::fresh;
    std::string title = {};  ///< of the report
    /// Keeps only the case, the summary and the series, and a checkpoint while the run has not finished. A run that
    /// resumes stays as it began.
    bool is_brief = false;
};

/// A report's title: the name of its case or study file, or of that file's folder where the name says nothing.
std::string title_of(const std::filesystem::path& file);

/// Delivers one run to a results folder, with checkpoints to resume from. Bad input is found before the folder is
/// touched.
class FolderSink final : public Sink {
public:
    explicit FolderSink(FolderOptions options)
        : options_(std::move(options)), checkpoint_(options_.out / "checkpoint") {}

    bool resumes(LoadedCase& loaded, const Context& context) override;
    void admit(LoadedCase& loaded, const Plan& plan, RunRecord& record) override;
    void open(Job& job) override;
    Destination destination() const override;
    void watch(Job& job) override;
    bool wants_state() const override { return since_saved_.seconds() >= checkpoint_every_; }
    std::optional<std::string> save(Job& job, const RunRecord& record) override;
    void close(const RunResult& result) override;

private:
    const Communicator& ranks() const { return context_->ranks; }
    void require_disk(double bytes) const;
    void take_up(const Json& manifest, const LoadedCase& loaded, RunRecord& record);
    void write_briefly(const RunResult& result);

    const FolderOptions options_;
    const std::filesystem::path checkpoint_;
    const Context* context_ = nullptr;
    std::optional<Document> as_written_;
    bool resuming_ = false;
    bool is_brief_ = options_.is_brief;
    std::vector<std::string> free_keys_;  // which may differ from the checkpoint's
    std::optional<SoundCheckpoint> stored_;
    std::string task_;
    Json resolved_;
    std::vector<std::filesystem::path> inputs_;
    std::unique_ptr<ResultsFolder> folder_;  // on the root alone, like the next
    Json fingerprint_;
    double checkpoint_every_ = 0;
    Stopwatch since_saved_;
    std::optional<Stopwatch> since_shown_;
};

}  // namespace vivace
