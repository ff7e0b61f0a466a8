#include "vivace/comm/partition.hpp"

#include <limits>

#include "vivace/core/error.hpp"

namespace vivace {
namespace {

constexpr int least_block = 4;

int blocks_in(int length, int block) { return (length + block - 1) / block; }

/// The numbers of parts along each axis that cut the least area.
Int3 parts_of(const Int3& cells, int ranks) {
    const std::array cost{3.0, 1.01, 1.0};  // a cut across x shortens the SIMD rows, and scatters the ghosts
    Int3 best{};
    double least = std::numeric_limits<double>::infinity();
    for (int x = 1; x <= ranks; ++x) {
        for (int y = 1; x * y <= ranks; ++y) {
            const Int3 parts{x, y, ranks / (x * y)};
            bool fits = ranks % (x * y) == 0;
            double area = 0;
            for (int axis = 0; axis < 3; ++axis) {
                fits = fits && parts[axis] <= blocks_in(cells[axis], least_block);
                area += cost[axis] * (parts[axis] - 1) / cells[axis];
            }
            if (fits && area < least) least = area, best = parts;
        }
    }
    if (best[0] == 0) {
        throw InputError("a grid of {} x {} x {} voxels cannot be cut into boxes for {} ranks. Use fewer ranks.",
                         cells[0], cells[1], cells[2], ranks);
    }
    return best;
}

/// Cuts between the largest blocks that leave no part a tenth above its fair share.
std::vector<int> cuts_of(int length, int parts) {
    int block = least_block;
    for (int larger = 2 * block; larger < length && blocks_in(length, larger) >= parts; larger *= 2) {
        if (blocks_in(blocks_in(length, larger), parts) * larger <= 1.1 * length / parts) block = larger;
    }
    std::vector<int> cuts(parts + 1, length);
    for (int part = 0; part < parts; ++part) cuts[part] = blocks_in(length, block) * part / parts * block;
    return cuts;
}

}  // namespace

Partition::Partition(const Int3& cells, int ranks) {
    const Int3 parts = parts_of(cells, ranks);
    for (int axis = 0; axis < 3; ++axis) cuts_[axis] = cuts_of(cells[axis], parts[axis]);
}

Box Partition::box(int rank) const {
    Box box;
    for (int axis = 0; axis < 3; ++axis) {
        const int parts = static_cast<int>(cuts_[axis].size()) - 1;
        box.first[axis] = cuts_[axis][rank % parts];
        box.end[axis] = cuts_[axis][rank % parts + 1];
        rank /= parts;
    }
    return box;
}

bool Partition::can_halve() const {
    return std::ranges::all_of(cuts_, [](const std::vector<int>& cuts) {
        return std::all_of(cuts.begin(), cuts.end() - 1, [](int cut) { return cut % 2 == 0; });
    });
}

Partition Partition::halved() const {
    Partition half = *this;
    for (std::vector<int>& cuts : half.cuts_) {
        for (int& cut : cuts) cut = (cut + 1) / 2;
    }
    return half;
}

}  // namespace vivace
