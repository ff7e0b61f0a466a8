#pragma once

#include <filesystem>
#include <string>

#include "vivace/core/json.hpp"

namespace vivace {

struct Outcome;

/// JSON as it is written to files.
std::string json_text(const Json& tree, int indent = 1);

/// What report.json holds: all that the page shows beyond the summary and the case.
Json report_data(const std::string& title, const Outcome& outcome);

/// The page for a results folder, made from its report.json, summary.json and case.toml. It works offline.
std::string report_page(const std::filesystem::path& folder);

}  // namespace vivace
