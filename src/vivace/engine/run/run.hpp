#pragma once

#include "vivace/engine/case/model.hpp"
#include "vivace/engine/output/outcome.hpp"
#include "vivace/engine/output/results_folder.hpp"

namespace vivace {

struct RunOptions {
    std::filesystem::path out;
    ResultsFolder::Mode mode = ResultsFolder::Mode::fresh;
    std::optional<double> max_seconds = std::nullopt;
    std::string title = {};  ///< of the report
};

/// A report's title: the name of its case or study file, or of that file's folder where the name says nothing.
std::string title_of(const std::filesystem::path& file);

struct RunResult {
    bool finished = false;         ///< or else stopped, with a checkpoint
    bool short_of_memory = false;  ///< which is then why it stopped
    Outcome outcome;
    Json summary;
};

/// Runs a case into a results folder. Bad input is found before the folder is touched. A numerical failure is
/// written there and then thrown. Collective.
RunResult run(LoadedCase& loaded, const Context& context, const RunOptions& options);

}  // namespace vivace
