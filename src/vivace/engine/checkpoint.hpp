#pragma once

// A checkpoint is a folder: an HDF5 shard for each rank, and a manifest that names them. The manifest is renamed
// into place last, so a kill or a full disk at any moment leaves the checkpoint before it whole.

#include <filesystem>

#include "vivace/engine/archive.hpp"

namespace vivace {

inline constexpr int checkpoint_format = 1;

bool has_checkpoint(const std::filesystem::path& folder);
void remove_checkpoint(const std::filesystem::path& folder);

/// `about` joins the manifest. Collective.
void write_checkpoint(const std::filesystem::path& folder, Stateful& subject, const Json& about,
                      const Communicator& ranks);

/// Throws InputError if there is none, or if it is damaged or from a later release.
Json read_manifest(const std::filesystem::path& folder);

/// Verifies the shards, and restores the subject from them. Collective.
void read_checkpoint(const std::filesystem::path& folder, Stateful& subject, Archive::Purpose purpose,
                     const Communicator& ranks);

}  // namespace vivace
