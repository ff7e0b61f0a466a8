#pragma once

// The CUDA side of for_each.hpp: one thread for each element. Only .cu files include this.

#include <cub/block/block_reduce.cuh>

#include "vivace/device/buffer.hpp"
#include "vivace/device/for_each.hpp"
#include "vivace/device/stream.hpp"

namespace vivace::cuda {

inline constexpr unsigned block_size = 128;

/// A kernel may cap its registers by asking that this many threads fit on a multiprocessor.
template <class Kernel> constexpr unsigned resident_blocks() {
    if constexpr (requires { Kernel::resident_threads; }) {
        return Kernel::resident_threads / block_size;
    } else {
        return 1;
    }
}

template <class Kernel>
__global__ void __launch_bounds__(block_size, resident_blocks<Kernel>())
    run_each(std::size_t first, std::size_t end, const Kernel kernel) {
    const std::size_t i = first + std::size_t{blockIdx.x} * block_size + threadIdx.x;
    if (i >= end) return;
    if constexpr (BatchKernel<Kernel>) {
        kernel(Lanes<1>{i});
    } else {
        kernel(i);
    }
}

template <class Kernel> void for_each(std::size_t first, std::size_t end, const Kernel& kernel) {
    run_each<<<static_cast<unsigned>((end - first + block_size - 1) / block_size), block_size, 0, stream()>>>(
        first, end, kernel);
    check_launch();
}

/// Stores the sum of the terms of a block's threads. They may lie along three axes.
template <unsigned X, unsigned Y = 1, unsigned Z = 1, class Term>
__device__ void store_sum(const Term& own, Term* sums) {
    using Reduction = cub::BlockReduce<Term, X, cub::BLOCK_REDUCE_WARP_REDUCTIONS, Y, Z>;
    __shared__ typename Reduction::TempStorage scratch;
    const Term sum = Reduction(scratch).Reduce(own, [](Term a, const Term& b) { return a += b; });
    if (threadIdx.x + threadIdx.y + threadIdx.z == 0) sums[blockIdx.x] = sum;
}

/// Calls `launch(blocks, sums)` for as many blocks as are wanted or fill the GPU, and adds up what they store.
template <class Term, class Launch> Term sum_over_blocks(std::size_t wanted, const Launch& launch) {
    constexpr std::size_t most_blocks = 1024;
    // Pinned, so that the blocks write where the host reads; kept, since allocating would cost more than summing.
    thread_local Term* const sums = static_cast<Term*>(allocate(most_blocks * sizeof(Term), true));
    const auto blocks = static_cast<unsigned>(std::clamp<std::size_t>(wanted, 1, std::size_t{most_blocks}));
    launch(blocks, sums);
    check_launch();
    synchronize();
    Term total{};
    for (unsigned block = 0; block < blocks; ++block) total += sums[block];
    return total;
}

template <class Kernel> __global__ void sum_elements(std::size_t count, const Kernel kernel, TermOf<Kernel>* sums) {
    TermOf<Kernel> sum{};
    for (std::size_t i = std::size_t{blockIdx.x} * block_size + threadIdx.x; i < count;
         i += std::size_t{gridDim.x} * block_size) {
        sum += kernel(i);
    }
    store_sum<block_size>(sum, sums);
}

template <class Kernel> TermOf<Kernel> reduce(std::size_t count, const Kernel& kernel) {
    return sum_over_blocks<TermOf<Kernel>>(count / block_size + 1, [&](unsigned blocks, TermOf<Kernel>* sums) {
        sum_elements<<<blocks, block_size, 0, stream()>>>(count, kernel, sums);
    });
}

}  // namespace vivace::cuda

#define VIVACE_FOR_EACH(...) template void ::vivace::cuda::for_each(std::size_t, std::size_t, const __VA_ARGS__&)
#define VIVACE_REDUCE(...) \
    template auto ::vivace::cuda::reduce(std::size_t, const __VA_ARGS__&)->::vivace::TermOf<__VA_ARGS__>
