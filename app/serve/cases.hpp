#pragma once

// Cases that may name only what is in the workbench's folder.

#include "folder.hpp"
#include "vivace/engine/case/model.hpp"

namespace vivace::app::serve {

/// Reads a case's keys, once every key that is declared as a path has been found to stay inside.
LoadedCase load_confined(const std::string& toml, const fs::path& file);

/// Reads its inputs too, and holds those that no key names to the same rule.
Plan prepare_confined(LoadedCase& loaded, const Context& context);

/// The text of a case that is to be saved as `to`, with its paths still leading to the same files.
std::string moved_case(const std::string& toml, const fs::path& from, const fs::path& to);

}  // namespace vivace::app::serve
