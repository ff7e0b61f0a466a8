#pragma once

// The CUDA side of for_each_voxel.hpp: one thread for each voxel. Only .cu files include this.

#include "vivace/device/for_each_voxel.hpp"
#include "vivace/device/launch.cuh"

namespace vivace::cuda {

/// The threads along x: a colored kernel needs one for every second voxel.
template <class Kernel> __host__ __device__ int threads_in_row(const Box& box) {
    return ColoredKernel<Kernel> ? (box.length(0) + 1) / 2 : box.length(0);
}

template <class Kernel>
__device__ __forceinline__ void run_voxel(const Layout& layout, const Box& box, const Kernel& kernel, Int3 thread) {
    Int3 p{box.first[0] + thread[0], box.first[1] + thread[1], box.first[2] + thread[2]};
    if constexpr (ColoredKernel<Kernel>) p[0] += thread[0] + ((box.first[0] + p[1] + p[2] + kernel.color) & 1);
    if (p[0] >= box.end[0] || p[1] >= box.end[1] || p[2] >= box.end[2]) return;
    const Voxels<typename Kernel::Lane, 1> at(layout, p);
    if constexpr (ColoredKernel<Kernel>) {
        kernel.commit(at, kernel(at));
    } else {
        kernel(at);
    }
}

template <class Kernel>
__global__ void __launch_bounds__(256)
    run_voxels(const __grid_constant__ Layout layout, const __grid_constant__ Box box,
               const __grid_constant__ Kernel kernel) {
    const uint3 thread{blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                       blockIdx.z * blockDim.z + threadIdx.z};
    run_voxel(layout, box, kernel, {int(thread.x), int(thread.y), int(thread.z)});
}

template <class Kernel> void for_each_voxel(const Layout& layout, const Box& box, const Kernel& kernel) {
    const dim3 block = box.length(2) > 1 ? dim3(32, 4, 2) : dim3(32, 8, 1);  // neighbors share the block's cache
    const auto blocks = [](unsigned threads, unsigned each) { return (threads + each - 1) / each; };
    const dim3 grid(blocks(threads_in_row<Kernel>(box), block.x), blocks(box.length(1), block.y),
                    blocks(box.length(2), block.z));
    run_voxels<<<grid, block, 0, stream()>>>(layout, box, kernel);
    check_launch();
}

template <class Value, int Sums, int Highs>
__device__ __forceinline__ void add_terms(const Terms<Value, Sums, Highs>& terms, Totals<Sums, Highs>& totals) {
    if constexpr (Sums > 0) {
        VIVACE_UNROLL
        for (int i = 0; i < Sums; ++i) {
            if (terms.sums[i].raw != 0) totals.sums[i] += ExactSum(terms.sums[i].raw);
        }
    }
    if constexpr (Highs > 0) {
        VIVACE_UNROLL
        for (int i = 0; i < Highs; ++i) totals.raise(i, terms.highs[i].raw);
    }
}

/// A block takes columns of this cross-section and depth in turn, and marches along z.
inline constexpr int column_x = 32, column_y = 8, column_z = 8;

template <class Kernel>
__global__ void __launch_bounds__(column_x* column_y)
    sum_voxels(const __grid_constant__ Layout layout, const __grid_constant__ Box box,
               const __grid_constant__ Box columns, const __grid_constant__ Kernel kernel, TotalsOf<Kernel>* sums) {
    TotalsOf<Kernel> totals;
    for (unsigned number = blockIdx.x; number < columns.size(); number += gridDim.x) {
        const Int3 column = columns.voxel(number);
        Int3 p{box.first[0] + column[0] * column_x + int(threadIdx.x),
               box.first[1] + column[1] * column_y + int(threadIdx.y), box.first[2] + column[2] * column_z};
        if (p[0] >= box.end[0] || p[1] >= box.end[1]) continue;
#pragma unroll 1
        for (const int end = min(p[2] + column_z, box.end[2]); p[2] < end; ++p[2])
            add_terms(kernel(Voxels<typename Kernel::Lane, 1>(layout, p)), totals);
    }
    store_sum<column_x, column_y>(totals, sums);
}

template <class Kernel> TotalsOf<Kernel> reduce_voxels(const Layout& layout, const Box& box, const Kernel& kernel) {
    const auto along = [&](int axis, int each) { return (box.length(axis) + each - 1) / each; };
    const Box columns{{}, {along(0, column_x), along(1, column_y), along(2, column_z)}};
    return sum_over_blocks<TotalsOf<Kernel>>(columns.size(), [&](unsigned blocks, TotalsOf<Kernel>* sums) {
        sum_voxels<<<blocks, dim3(column_x, column_y), 0, stream()>>>(layout, box, columns, kernel, sums);
    });
}

struct BlockTeam {
    static constexpr unsigned size = 512;

    template <class Kernel> __device__ void for_each(const Layout& layout, const Box& box, const Kernel& kernel) const {
        const Box threads{{}, {threads_in_row<Kernel>(box), box.length(1), box.length(2)}};
        for (unsigned i = threadIdx.x; i < threads.size(); i += size) run_voxel(layout, box, kernel, threads.voxel(i));
        __syncthreads();
    }
};

template <class Program>
__global__ void __launch_bounds__(BlockTeam::size) run_program(const __grid_constant__ Program program) {
    program(BlockTeam{});
}

template <class Program> void run_in_one_block(const Program& program) {
    run_program<<<1, BlockTeam::size, 0, stream()>>>(program);
    check_launch();
}

}  // namespace vivace::cuda

#define VIVACE_FOR_EACH_VOXEL(...) \
    template void ::vivace::cuda::for_each_voxel(const ::vivace::Layout&, const ::vivace::Box&, const __VA_ARGS__&)
#define VIVACE_REDUCE_VOXELS(...)                                                                                  \
    template auto ::vivace::cuda::reduce_voxels(const ::vivace::Layout&, const ::vivace::Box&, const __VA_ARGS__&) \
        ->::vivace::TotalsOf<__VA_ARGS__>
#define VIVACE_IN_ONE_BLOCK(...) template void ::vivace::cuda::run_in_one_block(const __VA_ARGS__&)
