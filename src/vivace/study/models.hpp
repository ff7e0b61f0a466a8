#pragma once

#include "vivace/engine/model.hpp"

namespace vivace {

const std::vector<Model>& models();

/// Throws InputError for a name that is not known.
const Model& model_named(std::string_view name);

/// Reads a case of whichever model it names, with its drug files and hand-offs, and with "KEY=VALUE" settings.
LoadedCase load_case(Document document, std::vector<std::string> settings = {});

/// The same from a file.
LoadedCase load_case(const std::filesystem::path& file, const std::vector<std::string>& settings = {});

}  // namespace vivace
