#pragma once

#include "vivace/study/sweep/swept_case.hpp"

namespace vivace {

struct VariantOptions {
    std::string study;               ///< the file that messages blame
    std::vector<std::string> typed;  ///< the settings of --set that are for this case
    std::size_t runs;
    bool may_batch;
};

/// Reads the variants of a case whose keys and factors are known, and fills in the rest of it. One that is refused
/// counts as failed, unless all are: then this throws InputError. Of variants that go in batches, only such are read as
/// may name a new file. It adds to the study's `identity` and `inputs`.
void read_variants(SweptCase& swept, const VariantOptions& options, Json& identity,
                   std::vector<std::filesystem::path>& inputs);

}  // namespace vivace
