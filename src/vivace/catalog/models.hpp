#pragma once

#include "vivace/engine/case/model.hpp"

namespace vivace {

const std::vector<Model>& models();

/// Throws InputError for a name that is not known.
const Model& model_named(std::string_view name);

/// Reads a case of whichever model it names, with its drug files and hand-offs, and with "KEY=VALUE" settings.
LoadedCase load_case(Document document, const std::vector<std::string>& settings = {});

/// The same from a file.
LoadedCase load_case(const std::filesystem::path& file, const std::vector<std::string>& settings = {});

struct Setting {
    std::string text;    ///< "KEY=VALUE"
    std::string origin;  ///< for messages
};

/// The same with settings that need not be the command line's.
LoadedCase load_with_settings(Document document, std::vector<Setting> settings);

}  // namespace vivace
