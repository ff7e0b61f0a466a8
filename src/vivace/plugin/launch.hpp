#pragma once

// A kernel's loop behind a plain function.

#include "vivace/device/view.hpp"
#include "vivace/plugin/v1.hpp"

namespace vivace::plugin {

// A Kernel derives from the Arguments that the program passes, and a call of it works on `width` elements.

#ifdef __CUDACC__

template <class Kernel> __global__ void run_each(std::size_t first, std::size_t end, const Kernel kernel) {
    const std::size_t i = first + std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < end) kernel({i});
}

template <class Kernel> const char* launch(const void* arguments, std::size_t first, std::size_t end) {
    constexpr unsigned block = 128;
    const Kernel kernel{*static_cast<const typename Kernel::Arguments*>(arguments)};
    // The program has made its card's context current, and queues its own work on this same default stream.
    run_each<<<static_cast<unsigned>((end - first + block - 1) / block), block>>>(first, end, kernel);
    const cudaError_t status = cudaGetLastError();
    return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}

template <class Real> inline constexpr int batch_width = 1;

#else

template <class Real> inline constexpr int batch_width = simd_width<Real>;

template <class Kernel>
__attribute__((flatten)) const char* launch(const void* arguments, std::size_t first, std::size_t end) {
    const Kernel kernel{*static_cast<const typename Kernel::Arguments*>(arguments)};
    for (std::size_t i = first; i < end; i += Kernel::width) kernel({i});
    return nullptr;
}

#endif

}  // namespace vivace::plugin
