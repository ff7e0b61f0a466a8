#include "vivace/numerics/blocks/tree.hpp"

namespace vivace {
namespace {

constexpr int place_bits = 12;  // along each axis
constexpr int level_shift = 3 * place_bits;

BlockTree::Id id_of(int level, const Int3& place) {
    BlockTree::Id id = BlockTree::Id{1} * level << level_shift;
    for (int bit = 0; bit < level_shift; ++bit) id |= BlockTree::Id{1} * (place[bit % 3] >> bit / 3 & 1) << bit;
    return id;
}

}  // namespace

BlockTree::BlockTree(int dimensions, const Int3& cells, int finest)
    : dimensions_(dimensions), wholes_(finest + 1, Box{{}, cells}) {
    for (int level = finest; level > 0; --level) wholes_[level - 1] = halved(wholes_[level]);
    cover(0, whole(0), ids_);
    std::ranges::sort(ids_);
}

BlockTree BlockTree::with(std::vector<Id> wanted) const {
    cover(0, whole(0), wanted);
    for (int level = finest(); level >= 0; --level) {
        std::ranges::sort(wanted);
        wanted.erase(std::unique(wanted.begin(), wanted.end()), wanted.end());
        for (std::size_t i = 0, count = wanted.size(); level > 0 && i < count; ++i) {
            if (wanted[i] >> level_shift == Id{1} * level) cover(level - 1, halved(box_of(wanted[i]).grown(1)), wanted);
        }
    }
    BlockTree tree = *this;
    tree.ids_ = std::move(wanted);
    return tree;
}

BlockTree BlockTree::without_finest() const {
    BlockTree tree = *this;
    tree.ids_.resize(first_of(finest()));
    tree.wholes_.pop_back();
    return tree;
}

int BlockTree::first_of(int level) const {
    return static_cast<int>(std::ranges::lower_bound(ids_, id_of(level, {})) - ids_.begin());
}

int BlockTree::level(int block) const { return static_cast<int>(ids_[block] >> level_shift); }

Box BlockTree::box(int block) const { return box_of(ids_[block]); }

Box BlockTree::box_of(Id id) const {
    Box box;
    for (int bit = 0; bit < level_shift; ++bit) box.first[bit % 3] += static_cast<int>(id >> bit & 1) * side << bit / 3;
    for (int axis = 0; axis < 3; ++axis) box.end[axis] = box.first[axis] + side;
    return box.intersection(wholes_[id >> level_shift]);
}

int BlockTree::find(Id id) const {
    const auto found = std::ranges::lower_bound(ids_, id);
    return found != ids_.end() && *found == id ? static_cast<int>(found - ids_.begin()) : -1;
}

void BlockTree::cover(int level, const Box& voxels, std::vector<Id>& ids) const {
    Box places = voxels.intersection(whole(level));
    if (places.size() == 0) return;
    for (int axis = 0; axis < 3; ++axis) {
        places.first[axis] /= side;
        places.end[axis] = (places.end[axis] + side - 1) / side;
    }
    places.each([&](const Int3& place) { ids.push_back(id_of(level, place)); });
}

std::vector<int> BlockTree::touching(int level, const Box& voxels) const {
    std::vector<Id> ids;
    cover(level, voxels, ids);
    std::vector<int> blocks;
    for (const Id id : ids) {
        if (const int block = find(id); block >= 0) blocks.push_back(block);
    }
    return blocks;
}

unsigned BlockTree::covered(int block) const {
    // On Morton's curve a child's place is its parent's, followed by the octant.
    const Id place = ids_[block] & ((Id{1} << level_shift) - 1);
    unsigned octants = 0;
    for (unsigned octant = 0; octant < 8; ++octant) {
        if (find(id_of(level(block) + 1, {}) | place << 3 | octant) >= 0) octants |= 1U << octant;
    }
    return octants;
}

}  // namespace vivace
