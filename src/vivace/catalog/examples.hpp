#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace vivace {

/// A folder of examples/, built into the program.
struct Example {
    std::string name;     ///< "cardiac/ventricle"
    std::string summary;  ///< the first line of its case or study
};

/// Those that have this file: a case, or "study.toml".
std::vector<Example> examples(std::string_view file = "case.toml");

/// Writes an example's case and inputs into a folder, replacing nothing. Returns the case or the study.
std::filesystem::path write_example(const std::string& name, const std::filesystem::path& folder);

}  // namespace vivace
