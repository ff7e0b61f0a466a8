#pragma once

#include <sys/mman.h>

#include <cstdint>

namespace vivace {

/// Asks that a large allocation be given huge pages when it is first touched. The system is free to decline.
inline void prefer_huge_pages(void* memory, std::size_t bytes) {
    constexpr std::size_t huge_page = std::size_t{1} << 21;
    if (bytes < 2 * huge_page) return;
    const std::size_t lead = -reinterpret_cast<std::uintptr_t>(memory) % huge_page;
    madvise(static_cast<char*>(memory) + lead, (bytes - lead) / huge_page * huge_page, MADV_HUGEPAGE);
}

}  // namespace vivace
