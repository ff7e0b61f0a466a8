#pragma once

#include "vivace/core/document.hpp"
#include "vivace/core/log.hpp"

namespace vivace::proliferation {

/// A case from a ProCell project (.prc), or else from cuProCell's types file. `wishes` are keys that the user sets
/// on top of it; they choose the task, and give what a types file lacks.
Json import_case(const std::filesystem::path& file, const Json& wishes, Log& log);

}  // namespace vivace::proliferation
