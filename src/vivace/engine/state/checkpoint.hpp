#pragma once

// A checkpoint is a folder: an HDF5 shard for each rank, and a manifest that names them. The manifest is renamed
// into place last, so a kill or a full disk at any moment leaves the checkpoint before it whole. That one is kept
// in any case, for a disk that spoils the newest.

#include <filesystem>

#include "vivace/engine/state/archive.hpp"

namespace vivace {

inline constexpr int checkpoint_format = 2;

bool has_checkpoint(const std::filesystem::path& folder);
/// The folder itself if it is a checkpoint, or else where a results folder keeps its own.
std::filesystem::path checkpoint_in(const std::filesystem::path& folder);
void remove_checkpoint(const std::filesystem::path& folder);

/// `about` joins the manifest. Returns the state's hash. Collective.
std::string write_checkpoint(const std::filesystem::path& folder, Stateful& subject, const Json& about,
                             const Communicator& ranks, Device device = Device::cpu());

/// Throws InputError if there is none, or if it is damaged or from a later release.
Json read_manifest(const std::filesystem::path& folder);

/// Verifies the shards, and restores the subject from them. Collective.
void read_checkpoint(const std::filesystem::path& folder, Stateful& subject, Archive::Purpose purpose,
                     const Communicator& ranks);

/// The newest checkpoint in a folder that passes its checksums.
class SoundCheckpoint {
public:
    /// Throws InputError if neither does. Changes nothing. Collective.
    SoundCheckpoint(std::filesystem::path folder, const Communicator& ranks);

    Json manifest() const;
    /// What is wrong with the newest, if this is the one before it.
    const std::string& damage() const { return damage_; }

    /// Collective.
    void restore(Stateful& subject, const Communicator& ranks) const;
    /// Makes it the newest. For the root alone.
    void discard_damaged() const;

private:
    std::filesystem::path folder_;
    std::string damage_;
};

}  // namespace vivace
