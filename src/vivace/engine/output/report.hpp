#pragma once

#include <filesystem>
#include <string>

#include "vivace/engine/output/summary.hpp"

namespace vivace {

class ResultsFolder;
struct Outcome;

/// An outcome's "answer", "facts" and "figures", as the pages take them.
Json page_data(const Outcome& outcome);

/// Writes report.json with all that the page shows beyond the summary and the case, then the page, and last
/// summary.json, whose status thus vouches for all other files.
void write_report(ResultsFolder& folder, const std::string& title, const Outcome& outcome, const Json& summary);

/// The page for a results folder, made from its report.json, summary.json and case.toml. It works offline,
/// and holds no absolute path.
std::string report_page(const std::filesystem::path& folder);

}  // namespace vivace
