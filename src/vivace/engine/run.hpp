#pragma once

#include "vivace/engine/run/folder_sink.hpp"

namespace vivace {

/// Prepares a case, and runs it to its end or until the context's token stops it. A numerical failure is given to the
/// sink, and then thrown. Collective.
RunResult run(LoadedCase& loaded, Context context, Sink& sink);

/// The same into a results folder. Meanwhile, signals stop it with a checkpoint.
RunResult run(LoadedCase& loaded, const Context& context, const FolderOptions& options);

/// The same in memory, with no file written.
RunResult run(LoadedCase& loaded, const Context& context);

/// What a job has found so far; with an `error`, only that it has failed. Collective.
RunResult conclude(const Execution& execution, const RunRecord& record, const Destination& destination,
                   const std::string& error = "");

}  // namespace vivace
