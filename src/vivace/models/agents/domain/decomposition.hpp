#pragma once

#include <optional>

#include "vivace/comm/communicator.hpp"
#include "vivace/models/agents/state/cells.hpp"

namespace vivace::agents {

/// Space cut into a x b x c boxes, whose outermost reach to infinity. Each rank has a run of them.
struct BoxMap {
    Int3 parts;
    std::array<View<const double>, 3> cuts;  ///< between the parts
    int ranks;

    VIVACE_INLINE Int3 box_at(const Vec3& x, double shift = 0) const {
        Int3 box{};
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            for (int cut = 0; cut + 1 < parts[axis]; ++cut) box[axis] += x[axis] + shift >= cuts[axis][cut] ? 1 : 0;
        }
        return box;
    }
    VIVACE_INLINE int rank_of(const Int3& box) const {
        const Box all{{}, parts};
        return static_cast<int>(all.number(box) * ranks / (std::size_t{1} * parts[0] * parts[1] * parts[2]));
    }
    VIVACE_INLINE int owner(const Vec3& x) const { return ranks == 1 ? 0 : rank_of(box_at(x)); }
};

/// Space that belongs to one rank, for a quick test that lets most cells stay where they are.
struct Interior {
    Vec3 low, high;

    VIVACE_INLINE bool encloses(const Vec3& x, double margin = 0) const {
        bool inside = true;
        VIVACE_UNROLL
        for (int axis = 0; axis < 3; ++axis) inside &= x[axis] - margin > low[axis] && x[axis] + margin < high[axis];
        return inside;
    }
};

class DomainDecomposition {
public:
    /// The cells in each layer of voxels, along each axis in turn.
    using Histogram = std::vector<std::int64_t>;

    /// Without `parts` there is one box for each rank, shaped to suit the histogram.
    DomainDecomposition(Device device, int ranks, const Space& space, const std::optional<Int3>& parts,
                        const Histogram& histogram);

    /// Moves the cuts to the histogram's quantiles.
    void cut(const Histogram& histogram);

    BoxMap view() const;
    /// The first of a rank's boxes, up to any periodic face.
    Interior interior(int rank) const;
    /// The voxels around a rank's boxes, and `margin` more. It spans a periodic axis whole.
    Box region(int rank, int margin) const;

private:
    double face(int axis, int layer) const { return space_.low[axis] + layer * space_.voxel; }

    Space space_;
    int ranks_;
    Int3 parts_{};
    std::array<std::vector<int>, 3> layers_;  // where each part begins, and the last one ends
    std::array<Buffer<double>, 3> cuts_;
};

/// Where a point counts in a DomainDecomposition::Histogram.
VIVACE_INLINE Int3 layers_at(const Space& space, const Vec3& x) {
    const Int3 p = space.voxel_at(x);
    return {p[0], space.voxels[0] + p[1], space.voxels[0] + space.voxels[1] + p[2]};
}

struct CountLayers {
    Space space;
    CellViews cells;
    View<std::int64_t> histogram;
    VIVACE_INLINE void operator()(std::size_t i) const {
        for (const int layer : layers_at(space, cells.at(i))) atomic_add(histogram[layer], 1);
    }
};

}  // namespace vivace::agents
