#pragma once

// The workbench's folder is the working directory of the server and of its children. Every name that comes from the
// browser or from a case passes through here before it is opened.

#include <filesystem>
#include <string>
#include <vector>

#include "vivace/core/error.hpp"

namespace vivace::app::serve {

namespace fs = std::filesystem;

/// A request for something that the workbench does not allow.
struct Forbidden : InputError {
    using InputError::InputError;
};

/// The path from the folder, with every link followed. Throws Forbidden if it leads out.
fs::path inside(const fs::path& path);

/// The same for an input, and for what its reader may open too: a mesh's other files, or what a folder holds.
fs::path input_inside(const fs::path& path);

/// The same for a file to write, whose folder is made.
fs::path output_inside(const fs::path& path);

struct Contents {
    std::vector<std::string> files;    ///< other than results
    std::vector<std::string> results;  ///< folders
};

/// What the folder holds, in order, but for hidden names, links that lead out, and whatever is nested deeply.
Contents contents();

/// The first NAME-NUMBER that is free both as a folder and as a case.
fs::path numbered(const std::string& name, int first);

}  // namespace vivace::app::serve
