#pragma once

// A results folder keeps copies of its inputs in inputs/, so that it can be moved, passed on and run again.

#include <filesystem>
#include <map>
#include <vector>

#include "vivace/core/json.hpp"

namespace vivace {

class ResultsFolder;

/// For each input that was kept, the name of its copy in the folder.
using KeptInputs = std::map<std::filesystem::path, std::filesystem::path>;

struct KeepOptions {
    double most_bytes = 1e7;          ///< of an input, together with the files of the same stem beside it
    std::filesystem::path base = {};  ///< inputs below this folder keep their places relative to it
};

/// Files keep their names, and those of one stem, such as a mesh's, stay side by side. Folders are not copied.
KeptInputs keep_inputs(ResultsFolder& folder, const std::vector<std::filesystem::path>& inputs,
                       const KeepOptions& options = {});

/// A resolved case that names the copies.
Json naming_copies(Json resolved, const KeptInputs& kept);

}  // namespace vivace
