#pragma once

// summary.json, which says how a run or a study ended and what it found.

#include <filesystem>

#include "vivace/core/json_text.hpp"

namespace vivace {

/// A JSON file of a results folder. Throws InputError if it is damaged, or from a later release.
Json read_stored_json(const std::filesystem::path& file);

/// A results folder's summary.json. Throws InputError.
Json read_summary(const std::filesystem::path& folder);

bool has_finished(const std::filesystem::path& folder);

/// Each number in a tree under its dotted name, with lists as [i]. True is 1 and false 0.
Json numbers_of(const Json& tree, const std::string& prefix = "");

std::vector<std::string> keys_of(const Json& table);

}  // namespace vivace
