#pragma once

// A field of voxels may be larger than any one rank's memory, so it is read a box at a time.
// A mesh's field counts as one row of voxels.

#include <functional>
#include <span>
#include <vector>

#include "vivace/core/box.hpp"

namespace vivace {

/// The values in a box, x varying fastest.
using BoxReader = std::function<std::vector<float>(const Box&)>;

/// A box cut across its slowest axis into slabs of at most `most` voxels, or else of one layer.
std::vector<Box> slabs_of(const Box& box, std::size_t most = 1 << 20);

/// The values from `first` up to `end` of a mesh's field.
inline Box run_of(std::size_t first, std::size_t end) {
    return {{static_cast<int>(first), 0, 0}, {static_cast<int>(end), 1, 1}};
}
/// All `count` of them, in pieces.
std::vector<Box> runs_of(std::size_t count, std::size_t most = 1 << 20);
/// For a mesh's field that is in memory, and outlives the reader.
BoxReader reader_of(std::span<const float> values);

/// Copies the values of `source`, which lie in `from`, to where `into` holds the same voxels in `target`.
/// `source` may leave out its first `skipped` values.
void copy_overlap(const Box& from, std::span<const float> source, const Box& into, std::span<float> target,
                  std::size_t skipped = 0);

/// The values where these columns, rows and layers cross, x varying fastest.
std::vector<float> thinned(const BoxReader& read, const Box& whole, const std::array<std::vector<int>, 3>& kept);

}  // namespace vivace
