#pragma once

#include "vivace/core/setting.hpp"
#include "vivace/engine/case/model.hpp"

namespace vivace {

const std::vector<Model>& models();

/// Throws InputError for a name that is not known.
const Model& model_named(std::string_view name);

/// Reads a case of whichever model it names, with its drug files and hand-offs, and with these settings.
LoadedCase load_case(Document document, Settings settings = {});

}  // namespace vivace
