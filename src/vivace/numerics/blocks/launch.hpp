#pragma once

// for_each_voxel.hpp for blocks: the same kernels, over a list of small boxes that each have a layout.
// For CUDA, some .cu file includes launch.cuh and says VIVACE_FOR_EACH_BLOCK(Kernel).

#include <span>

#include "vivace/device/for_each_voxel.hpp"
#include "vivace/numerics/blocks/tree.hpp"

namespace vivace {

struct Block {
    Layout layout;
    Box box;
    int level;
    unsigned covered;  ///< a bit for each octant that a finer block covers
    int doublings;     ///< from the volume of the finest voxel to that of this block's
};

/// What a kernel runs on. A leaf is a voxel that no finer block covers.
enum class BlockPart { leaves, covered, all, faces };

/// Some blocks in a row, as the host and the device each see them.
struct BlockRange {
    std::span<const Block> host;
    View<const Block> device;
};

namespace cuda {
template <class Kernel> void for_each_block(const BlockRange& blocks, BlockPart part, const Kernel& kernel);
template <class Kernel> TotalsOf<Kernel> reduce_blocks(const BlockRange& blocks, const Kernel& kernel);
}  // namespace cuda

/// The voxels whose low faces are all of the block's faces.
VIVACE_INLINE Box faces_of(const Block& block) {
    Box box = block.box;
    for (int axis = 0; axis < 3; ++axis) box.end[axis] += block.layout.stride[axis] != 0 ? 1 : 0;
    return box;
}

/// Calls `visit(box)` on the boxes that make up a part of a block.
template <class Visit> void each_box(const Block& block, BlockPart part, const Visit& visit) {
    if (part == BlockPart::faces) return visit(faces_of(block));
    const unsigned octants = part == BlockPart::all       ? 255
                             : part == BlockPart::covered ? block.covered
                                                          : 255 ^ block.covered;
    if (octants == 255) return visit(block.box);
    for (int octant = 0; octant < 8; ++octant) {
        const Box box = octant_of(block.box, octant);
        if ((octants >> octant & 1) != 0 && box.size() > 0) visit(box);
    }
}

/// Sums by volume, in units of the finest voxel. Doubling keeps them exact.
template <int Sums, int Highs>
VIVACE_INLINE Totals<Sums, Highs> weighed(Totals<Sums, Highs> totals, const Block& block) {
    for (int i = 0; Sums > 0 && i < block.doublings; ++i) totals += Totals<Sums, Highs>(totals);
    return totals;
}

template <class Kernel>
void for_each_block(Device device, const BlockRange& blocks, BlockPart part, const Kernel& kernel) {
    if (blocks.host.empty()) return;
    if constexpr (cuda::built) {
        if (device.is_gpu()) return cuda::for_each_block(blocks, part, kernel);
    }
    parallel_for(device, blocks.host.size(), [&](std::size_t i) {
        const Block& block = blocks.host[i];
        each_box(block, part, [&](const Box& box) { for_each_voxel(Device::cpu(), block.layout, box, kernel); });
    });
}

/// Over the leaves. For CUDA, some .cu file says VIVACE_REDUCE_BLOCKS(Kernel).
template <class Kernel> TotalsOf<Kernel> reduce_blocks(Device device, const BlockRange& blocks, const Kernel& kernel) {
    if constexpr (cuda::built) {
        if (device.is_gpu()) return cuda::reduce_blocks(blocks, kernel);
    }
    std::vector<TotalsOf<Kernel>> parts(blocks.host.size());
    parallel_for(device, parts.size(), [&](std::size_t i) {
        const Block& block = blocks.host[i];
        each_box(block, BlockPart::leaves,
                 [&](const Box& box) { parts[i] += reduce_voxels(Device::cpu(), block.layout, box, kernel); });
    });
    TotalsOf<Kernel> totals;
    for (std::size_t i = 0; i < parts.size(); ++i) totals += weighed(parts[i], blocks.host[i]);
    return totals;
}

}  // namespace vivace
