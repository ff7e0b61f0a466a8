#pragma once

// What sweeps and calibrations share.

#include "vivace/engine/run.hpp"
#include "vivace/study/design.hpp"
#include "vivace/study/workers.hpp"

namespace vivace {

struct StudyOptions {
    std::filesystem::path file;
    RunOptions run;
    std::vector<std::string> settings;  ///< for the case, before the study's own
};

/// A study works on the root alone, and has its runs done by `run_all`.
using Study = RunResult(const StudyOptions& options, const Context& context, const RunAll& run_all);
Study sweep, calibrate;

/// The results folder of a study, which holds one of its own for each run.
class StudyFolder {
public:
    /// `identity` is all that must be the same for it to resume. Throws InputError.
    StudyFolder(const StudyOptions& options, std::vector<std::string> files, std::vector<std::filesystem::path> inputs,
                const Json& identity);

    ResultsFolder& files() { return folder_; }
    /// Writes the summary and the report.
    void conclude(const std::string& task, const std::string& hash, const Context& context, RunResult& result);

private:
    const Stopwatch clock_;
    const StudyOptions& options_;
    std::vector<std::filesystem::path> inputs_;
    ResultsFolder folder_;
};

/// Like load_case(), with messages that blame the study and not --set.
LoadedCase load_variant(const StudyOptions& options, const std::filesystem::path& case_file,
                        const std::vector<std::string>& settings);
/// Throws InputError as `vivace check` would.
void check_inputs(LoadedCase& loaded);
/// Throws InputError if --set names a key that the study varies.
void refuse_setting_of(const std::string& key, const StudyOptions& options);
/// Whether the key of a dial is a count.
bool takes_whole_numbers(const std::filesystem::path& case_file, const Dial& dial);
/// What tells one case from another, its input files included.
Json identity_of(LoadedCase& loaded);

/// "runs/0007", or "runs/0007-heart" for one of several cases.
std::string run_folder(std::size_t run, const std::string& case_name = "");
bool has_finished(const std::filesystem::path& folder);

/// Each number in a tree under its dotted name, with lists as [i]. True is 1 and false 0.
Json numbers_of(const Json& tree, const std::string& prefix = "");
std::vector<std::string> keys_of(const Json& table);

}  // namespace vivace
