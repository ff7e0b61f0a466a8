#pragma once

// The CUDA side of for_each.hpp: one thread for each element. Only .cu files include this.

#include <cub/block/block_reduce.cuh>

#include "vivace/device/buffer.hpp"
#include "vivace/device/for_each.hpp"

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
    run_each<<<static_cast<unsigned>((end - first + block_size - 1) / block_size), block_size>>>(first, end, kernel);
    check_launch();
}

template <class Kernel> __global__ void sum_blocks(std::size_t count, const Kernel kernel, TermOf<Kernel>* sums) {
    using Term = TermOf<Kernel>;
    using Reduction = cub::BlockReduce<Term, block_size>;
    __shared__ typename Reduction::TempStorage scratch;
    Term sum{};
    for (std::size_t i = std::size_t{blockIdx.x} * block_size + threadIdx.x; i < count;
         i += std::size_t{gridDim.x} * block_size) {
        sum += kernel(i);
    }
    sum = Reduction(scratch).Reduce(sum, [](Term a, const Term& b) { return a += b; });
    if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

template <class Kernel> TermOf<Kernel> reduce(std::size_t count, const Kernel& kernel) {
    using Term = TermOf<Kernel>;
    constexpr std::size_t most_blocks = 1024;
    // Pinned, so that the blocks write where the host reads; kept, since allocating would cost more than summing.
    thread_local Term* const sums = static_cast<Term*>(allocate(most_blocks * sizeof(Term), true));
    const auto blocks = static_cast<unsigned>(std::min(most_blocks, count / block_size + 1));
    sum_blocks<<<blocks, block_size>>>(count, kernel, sums);
    check_launch();
    synchronize();
    Term total{};
    for (unsigned block = 0; block < blocks; ++block) total += sums[block];
    return total;
}

}  // namespace vivace::cuda

#define VIVACE_FOR_EACH(...) template void ::vivace::cuda::for_each(std::size_t, std::size_t, const __VA_ARGS__&)
#define VIVACE_REDUCE(...) \
    template auto ::vivace::cuda::reduce(std::size_t, const __VA_ARGS__&)->::vivace::TermOf<__VA_ARGS__>
