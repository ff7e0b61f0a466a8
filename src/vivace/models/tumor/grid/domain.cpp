#include "vivace/models/tumor/grid/domain.hpp"

namespace vivace::tumor {

void Domain::declare(Keys& keys) {
    keys.add("cells", lengths, "Voxels along 1, 2 or 3 axes. With an image, by default twice the tumor's extent.")
        .at_least(2)
        .at_most(32767)
        .or_single();
    keys.add("spacing", spacing, "The edge of a voxel; at most twice interface.tumor_width.").unit("mm").above(0);
    keys.add("low", low,
             "The walls through the origin: one word for all, or one for each axis. Nothing crosses a mirror.")
        .choices({"open", "mirror"})
        .or_single();
    keys.add("high", high, "The opposite walls.").choices({"open", "mirror"}).or_single();
}

void Domain::check(Problems& problems) {
    if (dimensions() > 3) problems.add("cells", "lists {} axes; the most is 3.", dimensions());
    const std::size_t axes = lengths.empty() ? 3 : lengths.size();
    for (const auto& [name, walls] : {std::pair{"low", &low}, {"high", &high}}) {
        if (walls->size() == 1 || walls->size() == axes) continue;
        problems.add(name, "must be one word, or one for each of the {} axes.", axes);
    }
    placement = {center_of({}), {Vec3{{spacing, 0, 0}}, Vec3{{0, spacing, 0}}, Vec3{{0, 0, spacing}}}};
}

Int3 Domain::cells() const {
    Int3 cells{1, 1, 1};
    std::ranges::copy(lengths, cells.begin());
    return cells;
}

Vec3 Domain::center_of(const Int3& voxel) const {
    Vec3 center{};
    for (int axis = 0; axis < std::min(dimensions(), 3); ++axis)
        center[axis] = origin[axis] + (voxel[axis] + 0.5) * spacing;
    return center;
}

Vec3 Domain::middle() const {
    Vec3 point{};
    for (int axis = 0; axis < dimensions(); ++axis) point[axis] = origin[axis] + lengths[axis] * spacing / 2;
    return point;
}

Int3 Domain::voxel_at(const Vec3& point) const {
    Int3 voxel{};
    for (int axis = 0; axis < dimensions(); ++axis) {
        voxel[axis] =
            static_cast<int>(std::clamp((point[axis] - origin[axis]) / spacing + 1e-9, 0.0, lengths[axis] - 1.0));
    }
    return voxel;
}

bool Domain::is_open(int axis, int side) const {
    const std::vector<Wall>& walls = side == 0 ? low : high;
    return axis < dimensions() && walls[walls.size() == 1 ? 0 : axis] == Wall::open;
}

double Domain::voxel_volume() const {
    double volume = 1;
    for (int axis = 0; axis < dimensions(); ++axis) volume *= is_halved(axis) ? 2 * spacing : spacing;
    return volume;
}

std::string Domain::volume_unit() const { return std::array{"mm", "mm²", "mm³"}.at(dimensions() - 1); }

}  // namespace vivace::tumor
