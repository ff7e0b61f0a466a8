#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace vivace {

/// A folder of examples/, built into the program.
struct Example {
    std::string name;     ///< "cardiac/ventricle"
    std::string summary;  ///< the first line of its case.toml
};

std::vector<Example> examples();

/// Writes an example's case and inputs into a folder, replacing nothing.
void write_example(const std::string& name, const std::filesystem::path& folder);

}  // namespace vivace
