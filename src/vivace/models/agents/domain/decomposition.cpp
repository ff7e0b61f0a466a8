#include "vivace/models/agents/domain/decomposition.hpp"

#include <limits>
#include <numeric>

namespace vivace::agents {
namespace {

std::span<const std::int64_t> along(const DomainDecomposition::Histogram& histogram, const Int3& voxels, int axis) {
    return std::span(histogram).subspan(std::accumulate(voxels.begin(), voxels.begin() + axis, 0), voxels[axis]);
}

/// The parts that cut the least area out of the layers that hold cells.
Int3 parts_for(int ranks, const Space& space, const DomainDecomposition::Histogram& histogram) {
    Vec3 filled{};
    for (int axis = 0; axis < 3; ++axis) {
        for (const std::int64_t count : along(histogram, space.voxels, axis)) filled[axis] += count > 0 ? 1 : 0;
    }
    Int3 best{};
    double least = std::numeric_limits<double>::infinity();
    for (int x = 1; x <= ranks; ++x) {
        for (int y = 1; x * y <= ranks; ++y) {
            const Int3 parts{x, y, ranks / (x * y)};
            if (ranks % (x * y) != 0 || (space.dimensions == 2 && parts[2] > 1)) continue;
            double area = 0;
            for (int axis = 0; axis < 3; ++axis) area += (parts[axis] - 1) / (filled[axis] + 1);
            if (area < least) {
                least = area;
                best = parts;
            }
        }
    }
    return best;
}

}  // namespace

DomainDecomposition::DomainDecomposition(Device device, int ranks, const Space& space, const std::optional<Int3>& parts,
                                         const Histogram& histogram)
    : space_(space), ranks_(ranks), parts_(parts ? *parts : parts_for(ranks, space, histogram)) {
    for (int axis = 0; axis < 3; ++axis) cuts_[axis] = {device, static_cast<std::size_t>(parts_[axis])};
    cut(histogram);
}

void DomainDecomposition::cut(const Histogram& histogram) {
    for (int axis = 0; axis < 3; ++axis) {
        const auto counts = along(histogram, space_.voxels, axis);
        const std::int64_t total = std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
        std::vector<double> cuts;
        layers_[axis] = {0};
        std::int64_t before = 0;
        for (int part = 1, layer = 0; part < parts_[axis]; ++part) {
            while (layer < std::ssize(counts) && (2 * before + counts[layer]) * parts_[axis] < 2 * total * part)
                before += counts[layer++];
            layers_[axis].push_back(layer);
            cuts.push_back(face(axis, layer));
        }
        layers_[axis].push_back(space_.voxels[axis]);
        if (!cuts.empty()) cuts_[axis].upload(cuts);
    }
}

BoxMap DomainDecomposition::view() const {
    return {parts_, {cuts_[0].view(), cuts_[1].view(), cuts_[2].view()}, ranks_};
}

Interior DomainDecomposition::interior(int rank) const {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const Box all{{}, parts_};
    const std::size_t number = (rank * all.size() + ranks_ - 1) / ranks_;
    Interior interior{};
    if (number == all.size() || view().rank_of(all.voxel(number)) != rank) return interior;
    for (int axis = 0; axis < 3; ++axis) {
        const int part = all.voxel(number)[axis];
        const bool wraps = space_.is_periodic() && axis < space_.dimensions;
        interior.low[axis] = wraps ? space_.low[axis] : -infinity;
        interior.high[axis] = wraps ? space_.high[axis] : infinity;
        if (part > 0) interior.low[axis] = face(axis, layers_[axis][part]);
        if (part + 1 < parts_[axis])
            interior.high[axis] = std::min(interior.high[axis], face(axis, layers_[axis][part + 1]));
    }
    return interior;
}

Box DomainDecomposition::region(int rank, int margin) const {
    const Box whole{{}, space_.voxels};
    if (ranks_ == 1 || space_.is_periodic()) return whole;
    Box region{space_.voxels, {}};
    bool found = false;
    Box{{}, parts_}.each([&](const Int3& box) {
        if (view().rank_of(box) != rank) return;
        found = true;
        for (int axis = 0; axis < 3; ++axis) {
            region.first[axis] = std::min(region.first[axis], layers_[axis][box[axis]]);
            region.end[axis] = std::max(region.end[axis], layers_[axis][box[axis] + 1]);
        }
    });
    return found ? region.grown(margin).intersection(whole) : Box{};
}

}  // namespace vivace::agents
