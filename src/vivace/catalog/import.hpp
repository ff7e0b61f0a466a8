#pragma once

#include "vivace/engine/case/model.hpp"

namespace vivace {

/// The text of a case made from another program's project, by the model that knows such files. "KEY=VALUE" settings
/// go on top, and it opens with the importer's warnings as comments. Its paths start at `folder`, where it is to be
/// saved; without one they are absolute. Throws InputError.
std::string import_project(const std::filesystem::path& file, const std::vector<std::string>& settings, Log& log,
                           const std::optional<std::filesystem::path>& folder = {});

}  // namespace vivace
