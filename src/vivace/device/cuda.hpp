#pragma once

// The CUDA runtime as the rest of device/ needs it. A build without CUDA links no_cuda.cpp, which finds no GPU.

#include <cstddef>
#include <string>

namespace vivace::cuda {

inline constexpr bool built = VIVACE_WITH_CUDA;

int count();
std::string why_absent();
/// Why this build cannot run on a GPU that is there; empty if it can. Asking makes no context on the card.
std::string why_unusable(int gpu);
std::string model(int gpu);
void select(int gpu);
std::size_t free_bytes();

/// Null where there is no room. Pinned memory is the host's, and kernels may use it too.
void* allocate(std::size_t bytes, bool pinned);
void release(void* memory, bool pinned);
void zero(void* memory, std::size_t bytes);
void copy(void* to, const void* from, std::size_t bytes);

void synchronize();
void check_launch();

}  // namespace vivace::cuda
