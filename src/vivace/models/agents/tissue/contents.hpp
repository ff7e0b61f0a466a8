#pragma once

#include <map>

#include "vivace/models/agents/setup/compiled_model.hpp"

namespace vivace::agents {

/// Where a tissue lies in an archive. A lone tissue is spread over the ranks, and its rows go by the cells' ids. One of
/// several replicas lies whole on some rank, which must be able to ask for all its rows: they are numbered, by id.
struct ArchiveSlot {
    std::string prefix;
    ArchiveSlot(int replica, int replicas) : prefix(replicas > 1 ? "replica " + std::to_string(replica) + "/" : "") {}
    bool is_replica() const { return !prefix.empty(); }
};

/// What an archive holds, for a case that may differ from the one that saved it.
struct Contents {
    std::vector<std::string> types, columns, substances;
    double phenotype_step = 0;
    int replicas = 1;

    // Only a change reads these back:

    std::size_t groups = 0;  ///< how many [[cells]] tables have been placed
    /// For each behavior that has a column, its base value by type; nothing where a rule or a plug-in sets it.
    std::map<std::string, std::vector<std::optional<double>>> base_values = {};
};

/// Saves the model's contents, or reads the stored ones. Throws InputError if those cannot be this model's start.
Contents list_contents(Archive& archive, const CompiledModel& model, const Columns& columns);

}  // namespace vivace::agents
