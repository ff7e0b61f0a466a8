#pragma once

// The CUDA side of launch.hpp and route.hpp. Only .cu files include this.

#include "vivace/device/launch_voxels.cuh"
#include "vivace/numerics/blocks/launch.hpp"
#include "vivace/numerics/blocks/route.hpp"

namespace vivace::cuda {

inline constexpr unsigned threads_in_block = 256;

/// The voxels of a block that no wall cuts short, from its first.
inline Box full_block(const Block& block, int length) {
    const Int3& stride = block.layout.stride;
    return {{}, {length, stride[1] != 0 ? length : 1, stride[2] != 0 ? length : 1}};
}

__host__ __device__ inline bool is_covered(const Block& block, const Int3& offset) {
    constexpr int half = BlockTree::side / 2;
    return (block.covered >> (offset[0] / half + 2 * (offset[1] / half) + 4 * (offset[2] / half)) & 1) != 0;
}

template <class Kernel>
__global__ void __launch_bounds__(threads_in_block)
    run_blocks(View<const Block> blocks, Box threads, BlockPart part, const __grid_constant__ Kernel kernel) {
    const unsigned i = blockIdx.y * threads_in_block + threadIdx.x;
    if (i >= threads.size()) return;
    const Block block = blocks[blockIdx.x];
    const Int3 thread = threads.voxel(i);
    const bool whole = part == BlockPart::all || part == BlockPart::faces;
    if (!whole && is_covered(block, thread) != (part == BlockPart::covered)) return;
    run_voxel(block.layout, part == BlockPart::faces ? faces_of(block) : block.box, kernel, thread);
}

template <class Kernel> void for_each_block(const BlockRange& blocks, BlockPart part, const Kernel& kernel) {
    Box threads = full_block(blocks.host[0], BlockTree::side + (part == BlockPart::faces ? 1 : 0));
    threads.end[0] = threads_in_row<Kernel>(threads);
    const dim3 grid(blocks.host.size(), (threads.size() + threads_in_block - 1) / threads_in_block);
    run_blocks<<<grid, threads_in_block, 0, cuda::stream()>>>(blocks.device, threads, part, kernel);
    check_launch();
}

template <class Kernel> struct TermsOfLeaf {
    View<const Block> blocks;
    Box voxels;
    Kernel kernel;

    VIVACE_INLINE TotalsOf<Kernel> operator()(std::size_t i) const {
        const auto each = static_cast<unsigned>(voxels.size());
        const Block block = blocks[static_cast<unsigned>(i) / each];
        Int3 p = voxels.voxel(static_cast<unsigned>(i) % each);
        if (is_covered(block, p)) return {};
        for (int axis = 0; axis < 3; ++axis) p[axis] += block.box.first[axis];
        if (p[0] >= block.box.end[0] || p[1] >= block.box.end[1] || p[2] >= block.box.end[2]) return {};
        const Voxels<typename Kernel::Lane, 1> at(block.layout, p);
        TotalsOf<Kernel> totals;
        cuda::add_terms(kernel(at), totals);
        return weighed(totals, block);
    }
};

template <class Kernel> TotalsOf<Kernel> reduce_blocks(const BlockRange& blocks, const Kernel& kernel) {
    if (blocks.host.empty()) return {};
    const Box voxels = full_block(blocks.host[0], BlockTree::side);
    return reduce(blocks.host.size() * voxels.size(), TermsOfLeaf<Kernel>{blocks.device, voxels, kernel});
}

template <class Rule>
__global__ void __launch_bounds__(threads_in_block)
    run_patches(View<const Patch> patches, const __grid_constant__ Delivery<Rule> delivery) {
    const Patch patch = patches[blockIdx.x];
    for (unsigned i = threadIdx.x; i < patch.box.size(); i += threads_in_block) {
        delivery(patch, patch.box.voxel(i), static_cast<int>(blockIdx.y) * Rule::width);
    }
}

template <class Rule>
void for_each_patch(View<const Patch> patches, std::size_t count, const Delivery<Rule>& delivery) {
    run_patches<<<dim3(count, delivery.to.count / Rule::width), threads_in_block, 0, cuda::stream()>>>(patches,
                                                                                                       delivery);
    check_launch();
}

}  // namespace vivace::cuda

#define VIVACE_FOR_EACH_BLOCK(...) \
    template void ::vivace::cuda::for_each_block(const ::vivace::BlockRange&, ::vivace::BlockPart, const __VA_ARGS__&)
#define VIVACE_REDUCE_BLOCKS(...)                                                                \
    template auto ::vivace::cuda::reduce_blocks(const ::vivace::BlockRange&, const __VA_ARGS__&) \
        ->::vivace::TotalsOf<__VA_ARGS__>
#define VIVACE_ROUTE(...)                                                                            \
    template void ::vivace::cuda::for_each_patch(::vivace::View<const ::vivace::Patch>, std::size_t, \
                                                 const ::vivace::Delivery<__VA_ARGS__>&)
