#pragma once

// The models as a command, or a program that links Vivace, comes to them: through a case file.

#include "vivace/catalog/models.hpp"
#include "vivace/io/files.hpp"

namespace vivace {

/// Reads a case file of any model, with settings as they are typed after --set.
inline LoadedCase load_case(const std::filesystem::path& file, const std::vector<std::string>& settings = {}) {
    return load_case(Document(read_file(file), file), parse_settings(settings));
}

}  // namespace vivace
