#pragma once

#include "vivace/core/document.hpp"
#include "vivace/core/log.hpp"

namespace vivace::agents {

/// A case from a PhysiCell_settings.xml. It warns of each setting that it cannot carry over.
Json import_case(const std::filesystem::path& file, Log& log);

}  // namespace vivace::agents
