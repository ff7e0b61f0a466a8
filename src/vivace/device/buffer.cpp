#include "vivace/device/buffer.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>

#include "vivace/core/memory_error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/device/cuda.hpp"
#include "vivace/device/for_each.hpp"
#include "vivace/device/pages.hpp"

namespace vivace {
namespace {

std::atomic<std::size_t> gpu_bytes = 0;
std::atomic<std::size_t> most_gpu_bytes = 0;

/// Calls `work(first, count)` on pieces of a range of bytes. Spread over the threads, a first touch also spreads
/// the pages over the sockets.
template <class Work> void in_pieces(Device device, std::size_t bytes, const Work& work) {
    constexpr std::size_t piece = 1U << 20;
    parallel_for(device, (bytes + piece - 1) / piece,
                 [&](std::size_t i) { work(i * piece, std::min(piece, bytes - i * piece)); });
}

}  // namespace

Memory::Memory(Device device, std::size_t bytes, Place place) : device_(device) {
    if (device.is_gpu()) {
        const bool pinned = place == Place::shared;
        const std::size_t counted = pinned ? 0 : bytes;
        data_.reset(cuda::allocate(bytes, pinned), [pinned, counted](void* memory) {
            cuda::release(memory, pinned);
            gpu_bytes -= counted;
        });
        most_gpu_bytes = std::max(most_gpu_bytes.load(), gpu_bytes += counted);
    } else {
        constexpr std::size_t line = 64;
        data_.reset(std::aligned_alloc(line, (bytes + line - 1) / line * line),
                    [](void* memory) { std::free(memory); });
        if (data_) prefer_huge_pages(data(), bytes);
    }
    if (!data_)
        throw MemoryError("{} has no room for another {}.", device.name(), format_bytes(static_cast<double>(bytes)));
    zero(bytes);
    if (place == Place::shared) device.synchronize();
}

void Memory::copy(void* to, const void* from, std::size_t bytes) const {
    if (device_.is_gpu()) return cuda::copy(to, from, bytes);
    in_pieces(device_, bytes, [&](std::size_t first, std::size_t count) {
        std::memcpy(static_cast<char*>(to) + first, static_cast<const char*>(from) + first, count);
    });
}

void Memory::zero(std::size_t bytes) {
    if (device_.is_gpu()) return cuda::zero(data(), bytes);
    in_pieces(device_, bytes,
              [&](std::size_t first, std::size_t count) { std::memset(static_cast<char*>(data()) + first, 0, count); });
}

void Memory::restart_gpu_peak() { most_gpu_bytes = gpu_bytes.load(); }

std::size_t Memory::peak_gpu_bytes() { return most_gpu_bytes; }

}  // namespace vivace
