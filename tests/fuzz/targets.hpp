#pragma once

// What the fuzzer runs. The ordinary test program runs them too, on their seeds and on what fuzzing has found.

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "vivace/io/meshes/read_mesh.hpp"

namespace vivace::test {

struct FuzzTarget {
    /// Saves the bytes in the folder, and reads them as the program would. It may throw InputError; anything else,
    /// such as the std::logic_error for a result that breaks the reader's promises, is a finding.
    std::function<void(std::string_view bytes, const std::filesystem::path& folder)> read;
    std::vector<std::string> seeds;
};

const std::map<std::string, FuzzTarget>& fuzz_targets();

/// Reads a MeshSample.
MeshFile read_mesh_sample(const std::string& format, std::string_view bytes, const std::filesystem::path& folder);

/// The bytes are a manifest. If they are a JSON object it is sealed, and given the checksum of a sound shard.
FuzzTarget manifest_target();
/// The bytes give the ids, the shape and the value that a shard holds. Its checksum is right.
FuzzTarget shard_target();

}  // namespace vivace::test
