#pragma once

#include "vivace/engine/model.hpp"

namespace vivace {

const std::vector<Model>& models();

/// Throws InputError for a name that is not known.
const Model& model_named(std::string_view name);

/// Reads a case of whichever model it names.
LoadedCase load_case(Document document);

/// The same from a file, after applying "KEY=VALUE" settings.
LoadedCase load_case(const std::filesystem::path& file, const std::vector<std::string>& settings = {});

}  // namespace vivace
