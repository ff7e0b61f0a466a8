#pragma once

#include "vivace/engine/run/sink.hpp"
#include "vivace/study/workers/protocol.hpp"

namespace vivace {

/// Gives a run its device, its stop token, its account of memory and the worker's prepared inputs.
using OpenContext = std::function<Context(const LoadedCase& loaded, Log& log)>;

/// What a worker does with a request.
using Perform = std::function<RunResult(const RunRequest& request, const OpenContext& open)>;

/// The life of a worker process, whose standard input is a channel to its pool. It ends at once when that closes, or it
/// would hold its folder against a study that resumes; and after a signal, once its run has stopped.
[[noreturn]] void serve_pool(const std::string& device, const Perform& perform);

/// For a study's requests, each of which is a variant of a CaseSnapshot.
Perform variant_performer();

}  // namespace vivace
