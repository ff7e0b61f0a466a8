#pragma once

// Many runs of a sweep as one request to a worker.

#include "vivace/engine/case/batch.hpp"
#include "vivace/study/workers/case_snapshot.hpp"
#include "vivace/study/workers/worker.hpp"

namespace vivace {

/// For RunRequest::batch. `values` has a list for each run, with a value for each key.
Json batch_order(const std::vector<std::string>& keys, Json values, bool with_traces);

/// Does such a request. The result's summary is that of pack_results().
RunResult run_batch(const CaseSnapshot& snapshot, const RunRequest& request, const OpenContext& open);

/// As a worker sends them and a study stores them (see docs/formats.md).
Json pack_results(std::span<const VariantResult> results);
/// Throws InputError if they are damaged.
std::vector<VariantResult> unpack_results(const Json& packed);

/// From the summary of a run that has finished.
VariantResult result_in(const Json& summary);

}  // namespace vivace
