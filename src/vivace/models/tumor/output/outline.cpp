#include "vivace/models/tumor/output/outline.hpp"

namespace vivace::tumor {
namespace {

/// The voxels of one lattice that surround a box of another's.
Box surrounding(const Placement& lattice, const Placement& other, const Box& box) {
    constexpr int far = 1 << 28;
    Box around{{far, far, far}, {-far, -far, -far}};
    Box{{}, {2, 2, 2}}.each([&](const Int3& corner) {
        Int3 voxel{};
        for (int axis = 0; axis < 3; ++axis) voxel[axis] = corner[axis] == 0 ? box.first[axis] : box.end[axis] - 1;
        const Vec3 index = lattice.index(other.center_of(voxel));
        for (int axis = 0; axis < 3; ++axis) {
            const auto below = static_cast<int>(std::clamp(std::floor(index[axis]), -1.0 * far, 1.0 * far));
            around.first[axis] = std::min(around.first[axis], below);
            around.end[axis] = std::max(around.end[axis], below + 2);
        }
    });
    return around;
}

}  // namespace

std::vector<float> PlacedField::on(const Placement& lattice, const Box& box) const {
    std::vector<float> values(box.size());
    const Box near = surrounding(placement, lattice, box).intersection(voxels);
    if (near.size() == 0 || values.empty()) return values;
    const Image part{.cells = {near.length(0), near.length(1), near.length(2)}, .placement = {}, .values = read(near)};
    box.each([&](const Int3& p) {
        Vec3 index = placement.index(lattice.center_of(p));
        if (!voxels.covers(index)) return;
        for (int axis = 0; axis < 3; ++axis) index[axis] -= near.first[axis];
        values[box.number(p)] = static_cast<float>(part.sample(index));
    });
    return values;
}

BoxReader share_reader(const BoxReader& viable, const BoxReader& dead, const BoxReader& matrix) {
    return [=](const Box& box) {
        std::vector<float> share = viable(box);
        const std::vector<float> dead_part = dead(box);
        const std::vector<float> matrix_part = matrix(box);
        for (std::size_t i = 0; i < share.size(); ++i)
            share[i] = (share[i] + dead_part[i]) / std::max(1 - matrix_part[i], 1e-6F);
        return share;
    };
}

Outline outline_on(const Placement& lattice, const PlacedField& share) {
    constexpr float faint = 0.02F;
    double sum = 0;
    Box tumor{share.voxels.end, share.voxels.first};
    for (const Box& slab : slabs_of(share.voxels)) {
        const std::vector<float> values = share.read(slab);
        slab.each([&](const Int3& p) {
            const float value = values[slab.number(p)];
            sum += value;
            for (int axis = 0; value > faint && axis < 3; ++axis) {
                tumor.first[axis] = std::min(tumor.first[axis], p[axis]);
                tumor.end[axis] = std::max(tumor.end[axis], p[axis] + 1);
            }
        });
    }
    if (tumor.size() == 0) return {};
    const Box reach = surrounding(lattice, share.placement, tumor.grown(1));

    constexpr int bins = 1 << 16;
    std::vector<double> histogram(bins);
    for (const Box& slab : slabs_of(reach)) {
        for (const float value : share.on(lattice, slab))
            ++histogram[static_cast<std::size_t>(std::clamp(value * bins, 0.0F, bins - 1.0F))];
    }
    double left = sum * share.placement.voxel_volume() / lattice.voxel_volume();
    int bin = bins - 1;
    for (; bin > faint * bins && left > histogram[bin] + 0.5; --bin) left -= histogram[bin];
    const double taken = std::clamp(left / std::max(histogram[bin], 1.0), 0.0, 1.0);
    return {.reach = reach, .level = (bin + 1 - taken) / bins};
}

}  // namespace vivace::tumor
