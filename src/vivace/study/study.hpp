#pragma once

// What sweeps and calibrations share.

#include "vivace/engine/output/summary.hpp"
#include "vivace/engine/run/folder_sink.hpp"
#include "vivace/study/design.hpp"
#include "vivace/study/workers/case_snapshot.hpp"
#include "vivace/study/workers/pool.hpp"

namespace vivace {

struct StudyOptions {
    std::filesystem::path file;
    FolderOptions run;
    std::vector<std::string> settings;  ///< as they were typed; for the case, before the study's own
};

/// A study works on the root alone, and has its runs done by the pool.
using Study = RunResult(const StudyOptions& options, const Context& context, WorkerPool& pool);
Study sweep, calibrate;

/// The results folder of a study, which holds one of its own for each run.
class StudyFolder {
public:
    struct Contents {
        std::string study;                          ///< the text of its file, as it was read
        std::vector<std::string> files;             ///< that it writes
        std::vector<std::filesystem::path> inputs;  ///< that its own keys name
        std::span<CaseSnapshot> cases;
        Json identity;  ///< all that must be the same for it to resume
    };

    /// Keeps a copy of every input, and freezes the cases. Throws InputError.
    StudyFolder(const StudyOptions& options, const Contents& contents);

    /// Lists the folders of these runs as the study's own.
    void claim(std::span<const RunRequest> requests);

    /// A resolved case that names the copies of its inputs, to be written in this folder.
    Json portable(const Json& resolved) const;

    ResultsFolder& files() { return folder_; }
    /// Writes the summary and the report. With an `error`, the study has failed.
    void conclude(const std::string& task, const std::string& hash, const Context& context, RunResult& result,
                  const std::string& error = "");

private:
    const Stopwatch clock_;
    const StudyOptions& options_;
    std::vector<std::filesystem::path> inputs_;
    ResultsFolder folder_;
    Json checksums_;
    KeptInputs kept_;
};

/// Throws InputError if --set names a key that the study varies.
void refuse_setting_of(const std::string& key, const StudyOptions& options);
/// Whether the key of a free parameter is a count.
bool takes_whole_numbers(const CaseSnapshot& snapshot, const FreeParameter& parameter);
/// What tells one case from another, its input files included.
Json identity_of(LoadedCase& loaded);

/// Erases a run that was begun by another revision of its task's solver. Returns whether it did.
bool erase_if_outdated(const std::filesystem::path& folder, int revision);
/// Says that so many "runs" or "trials" are done again for that reason, if any are.
void warn_of_outdated(std::size_t count, std::string_view what, Log& log);

/// Repeats the warnings of finished runs, each once. `runs` has their labels and their lists of warnings.
void repeat_warnings(const std::vector<std::pair<std::string, Json>>& runs, Log& log);

}  // namespace vivace
