#pragma once

// A shard is one rank's part of a checkpoint: an HDF5 file of tables, whose rows carry their global ids.

#include <filesystem>

#include "vivace/engine/state/archive.hpp"

namespace vivace {

/// Returns this rank's part of the state's hash.
StateHash write_shard(const std::filesystem::path& file, Stateful& subject, const Communicator& ranks,
                      Device device = Device::cpu());

/// Takes this rank's rows from wherever they are, reading a piece at a time. Makes no collective call.
void read_shards(const std::vector<std::filesystem::path>& files, Stateful& subject, Archive::Purpose purpose,
                 const Communicator& ranks);

}  // namespace vivace
