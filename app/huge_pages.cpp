// Set-up fills gigabytes of fresh memory, and in small pages the faults take longer than the work. Many systems give
// huge pages only on request, so large allocations ask for them. This is for the program and the Python module; the
// library leaves a linking program's allocator alone.

#include <cstdlib>
#include <new>

#include "vivace/device/pages.hpp"

void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
    void* memory = std::malloc(bytes > 0 ? bytes : 1);
    if (memory != nullptr) vivace::prefer_huge_pages(memory, bytes);
    return memory;
}

void* operator new(std::size_t bytes) {
    void* memory = operator new(bytes, std::nothrow);
    if (memory == nullptr) throw std::bad_alloc();
    return memory;
}

[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
