#pragma once

// GPU memory that other processes on this host can write to (CUDA IPC). Defined beside cuda.hpp's functions.

#include <array>
#include <cstddef>
#include <memory>
#include <span>

namespace vivace::cuda {

/// It is reused but never freed, since a peer may have it open for as long as it lives. Throws if there is no room.
std::shared_ptr<std::byte> allocate_for_peers(std::size_t bytes);

/// All zeros where the driver does not share memory.
using Handle = std::array<char, 64>;
Handle handle_of(std::byte* memory);
/// Another process's memory; null if this GPU cannot reach it.
std::byte* open(const Handle& handle);

/// Queued behind the kernels. The host's side of it, if any, is pinned.
void start_copy(std::byte* to, std::span<const std::byte> from);

}  // namespace vivace::cuda
