#pragma once

// cells.csv and cell_rules.csv. Both readers throw InputError with the file and the line.

#include "vivace/models/agents/setup/compiled_model.hpp"

namespace vivace::agents {

/// A rule with all that it says of its behavior.
struct StatedRule {
    int type, behavior;
    Rule rule;
    double saturation;
    std::optional<double> base;  ///< which only version 1 of the file gives
};

std::vector<StatedRule> read_rules(const std::filesystem::path& file, const Vocabulary& vocabulary);

/// `type_ids` are the types' numbers in such files. `fallback` serves where the file names no type or volume.
ListedCells read_cells(const std::filesystem::path& file, const Vocabulary& vocabulary,
                       const std::vector<int>& type_ids, const ListedCell& fallback, Log& log);

}  // namespace vivace::agents
