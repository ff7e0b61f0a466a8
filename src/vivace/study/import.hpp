#pragma once

#include "vivace/engine/model.hpp"

namespace vivace {

/// The text of a case made from another program's project, by the model that knows such files. "KEY=VALUE" settings
/// go on top. Its paths are absolute, and it opens with the importer's warnings as comments. Throws InputError.
std::string import_project(const std::filesystem::path& file, const std::vector<std::string>& settings, Log& log);

}  // namespace vivace
