#include "vivace/models/tumor/setup/initial_tumor.hpp"

#include "vivace/core/text.hpp"
#include "vivace/models/tumor/equations/sharp_edge.hpp"
#include "vivace/models/tumor/grid/distance.hpp"
#include "vivace/models/tumor/setup/cell_table.hpp"

namespace vivace::tumor {
namespace {

bool holds(const std::vector<int>& labels, float value) {
    return std::ranges::any_of(labels, [&](int label) { return std::round(value) == static_cast<float>(label); });
}

Vec3 point_of(const std::vector<double>& coordinates) {
    Vec3 point{};
    std::ranges::copy(coordinates, point.begin());
    return point;
}

/// Conventions differ, so the labels are never guessed.
bool has_labels(const Image& scan, const Region& region, const std::string& key, Problems& problems) {
    constexpr std::size_t most_listed = 12;
    const auto found = scan.labels();
    std::vector<std::string> words;
    words.reserve(found.size());
    for (const auto& [label, voxels] : found) words.push_back(fmt::format("{} ({} voxels)", label, voxels));
    const std::string contents = found.empty() ? "only zeros"
                                 : found.size() > most_listed
                                     ? fmt::format("{} values; is it a segmentation?", found.size())
                                     : listed(words, "and");
    if (!region.labels || region.labels->viable.size() + region.labels->dead.size() == 0) {
        problems.add(key, "needs labels, such as labels = {{ viable = [1], dead = [2] }}. The image holds {}.",
                     contents);
        return false;
    }
    for (const std::vector<int>* labels : {&region.labels->viable, &region.labels->dead}) {
        for (const int label : *labels) {
            if (std::ranges::any_of(found, [&](const auto& entry) { return entry.first == label; })) continue;
            problems.add(key + ".labels", "names the label {}, but the image holds {}.", label, contents);
            return false;
        }
    }
    return true;
}

}  // namespace

void Cuboid::declare(Keys& keys) {
    keys.add("center", center, "A number for each axis.").unit("mm").required().or_single();
    keys.add("half", half, "Half its length along each axis.").unit("mm").above(0).required().or_single();
}

void Ball::declare(Keys& keys) {
    keys.add("center", center, "A number for each axis.").unit("mm").required().or_single();
    keys.add("radius", radius, "Of the ball.").unit("mm").above(0).required();
}

void Labels::declare(Keys& keys) {
    keys.add("viable", viable, "The labels of living tumor.").or_single();
    keys.add("dead", dead, "The labels of necrosis.").or_single();
}

void Region::declare(Keys& keys) {
    keys.add("box", box, "A box of tumor.");
    keys.add("ball", ball, "A ball of tumor.");
    keys.add("image", image, "A NIfTI segmentation. The grid takes its axes, and is centered on its tumor.");
    keys.add("cells", cells,
             "A table of cells with x, y, z (um), volume (um^3) and perhaps phase, as the agents model writes it. A "
             "heading may state another unit. It is treated as an image, and the tumor has the cells' volume.");
    keys.add("labels", labels, "Which of the image's labels are tumor; a plain list means viable.").shorthand("viable");
    keys.add("dead", dead, "The share of the region's cells that are dead.").at_least(0).at_most(1);
    keys.add("vessels", vessels, "The density of vessels inside it, as a share of the host's.").at_least(0).at_most(1);
}

void Region::check(Problems& problems) const {
    if (int{box.has_value()} + int{ball.has_value()} + int{image.has_value()} + int{cells.has_value()} != 1) {
        problems.add("", "must have one of box, ball, image and cells.");
    }
    if (!labels) return;
    if (!image) problems.add("labels", "needs an image.");
    for (const int label : labels->dead) {
        if (holds(labels->viable, static_cast<float>(label)))
            problems.add("labels", "calls {} both viable and dead.", label);
    }
}

Vec3 Region::center() const { return point_of(box ? box->center : ball->center); }

Vec3 Region::half() const { return point_of(box ? box->half : std::vector(ball->center.size(), ball->radius)); }

double Region::distance(const Vec3& point) const {
    if (ball) return norm(point - center()) - ball->radius;
    Vec3 outside{};
    double deepest = -std::numeric_limits<double>::infinity();
    for (std::size_t axis = 0; axis < box->half.size(); ++axis) {
        const double beyond = std::abs(point[axis] - box->center[axis]) - box->half[axis];
        outside[axis] = std::max(beyond, 0.0);
        deepest = std::max(deepest, beyond);
    }
    return norm(outside) + std::min(deepest, 0.0);
}

double Region::volume(double offset) const {
    const auto ball_of = [](int dimensions, double radius) {
        return unit_ball(dimensions) * std::pow(std::max(radius, 0.0), dimensions);
    };
    if (ball) return ball_of(static_cast<int>(ball->center.size()), ball->radius + offset);
    // Steiner's formula: the box, and a part of a ball around each of its faces, edges and corners.
    double sum = 0;
    for (unsigned rounded = 0; rounded < 1U << box->half.size(); ++rounded) {
        double term = ball_of(std::popcount(rounded), offset);
        for (std::size_t axis = 0; axis < box->half.size(); ++axis) {
            if ((rounded >> axis & 1) == 0) term *= 2 * std::max(box->half[axis] + std::min(offset, 0.0), 0.0);
        }
        sum += term;
    }
    return sum;
}

InitialTumor::InitialTumor(const std::vector<Region>& regions, const Constants& constants, Domain& grid, Log& log,
                           Problems& problems)
    : regions_(regions), shifts_(regions.size()), steepness_(1 / (2 * constants.tail_length())) {
    const auto key = [&](const Region& region) { return fmt::format("initial[{}]", &region - regions.data()); };
    for (const Region& region : regions) {
        if (region.is_mask() && scan_) {
            problems.add(key(region), "is a second image or table of cells; a case can have one.");
        } else if (region.image) {
            read_image(region, key(region), grid, log, problems);
        } else if (region.cells) {
            Cellularity cells = read_cell_table(*region.cells, grid.spacing);
            adopt(std::move(cells.mask), {{1}, {}}, cells.dead, grid, problems);
            volume_ = cells.volume / (1 - constants.matrix.rest_fraction);
        }
    }
    problems.raise();
    for (const Region& region : regions) {
        if (region.is_mask()) continue;
        const std::vector<double>& center = region.box ? region.box->center : region.ball->center;
        if (center.size() != grid.lengths.size() || (region.box && region.box->half.size() != center.size())) {
            problems.add(key(region), "must list {} numbers for a point, one for each axis of the grid.",
                         grid.dimensions());
        } else if (region.distance(grid.center_of(grid.voxel_at(point_of(center)))) > grid.spacing) {
            problems.add(key(region), "lies outside the grid, which reaches from the origin to {} mm.",
                         format_point(grid.center_of(grid.cells()) - grid.center_of({})));
        } else if (&region == &regions.front()) {
            center_ = point_of(center);
        }
    }
}

void InitialTumor::read_image(const Region& region, const std::string& key, Domain& grid, Log& log,
                              Problems& problems) {
    Image scan = read_nifti(*region.image);
    warn_of_header(scan, *region.image, log);
    if (scan.volumes() > 1) return problems.add(key + ".image", "holds {} volumes; expected one.", scan.volumes());
    if (has_labels(scan, region, key, problems)) adopt(std::move(scan), *region.labels, {}, grid, problems);
}

void InitialTumor::adopt(Image scan, const Labels& labels, const std::vector<float>& dead_shares, Domain& grid,
                         Problems& problems) {
    // The grid's axes are at right angles, and `shear` leads from an index of the scan to one along those.
    const Unsheared factors = without_shear(scan.placement);
    const Placement& upright = factors.upright;
    const Placement& shear = factors.shear;
    const Vec3 spacing = upright.spacing();
    const auto is_tumor = [&](float value) { return holds(labels.viable, value) || holds(labels.dead, value); };

    Box extent{scan.cells, {}};
    std::array<Extent, 3> along;
    std::size_t voxels = 0;
    scan.box().each([&](const Int3& p) {
        if (!is_tumor(scan.values[scan.box().number(p)])) return;
        ++voxels;
        const Vec3 index = shear.center_of(p);
        for (int axis = 0; axis < 3; ++axis) {
            extent.first[axis] = std::min(extent.first[axis], p[axis]);
            extent.end[axis] = std::max(extent.end[axis], p[axis] + 1);
            along[axis] += index[axis];
        }
    });
    Int3 needed{};
    for (int axis = 0; axis < 3; ++axis) {
        const double length = along[axis].high - along[axis].low + 1;
        needed[axis] = static_cast<int>(std::min(std::ceil(length * spacing[axis] / grid.spacing), 1e9));
    }
    if (const double across = std::ranges::max(needed) * grid.spacing;
        grid.lengths.empty() && std::ranges::max(needed) > (problems.given("grid.spacing") ? 1024 : 128)) {
        return problems.add(
            "grid.spacing",
            "is {} mm, but the image's tumor is {:.3g} mm across. Try {:.2g} mm; the example tumor/segmentation has "
            "rates to match.",
            grid.spacing, across, across / 32);
    }
    if (grid.lengths.empty()) {
        for (const int length : needed) grid.lengths.push_back((2 * length + 7) / 8 * 8);
    }
    if (grid.dimensions() < 3)
        return problems.add("grid.cells", "must list three lengths, since the case has an image.");
    if (grid.is_halved(0) || grid.is_halved(1) || grid.is_halved(2))
        return problems.add("grid", "has an axis with one mirror, which would add a copy of the image's whole tumor.");
    if (const Int3 cells = grid.cells(); cells[0] < needed[0] || cells[1] < needed[1] || cells[2] < needed[2]) {
        return problems.add("grid.cells", "cannot hold the image's tumor, which spans [{}, {}, {}] voxels of {} mm.",
                            needed[0], needed[1], needed[2], grid.spacing);
    }

    // Only the tumor's surroundings are kept, with room for the tail of its edge.
    Box kept;
    Vec3 first_center{};  // of the grid, as an upright index
    for (int axis = 0; axis < 3; ++axis) {
        const int margin = 1 + static_cast<int>(std::min(4 / steepness_ / spacing[axis], 32.0));
        kept.first[axis] = extent.first[axis] - margin;
        kept.end[axis] = extent.end[axis] + margin;
        center_[axis] = grid.lengths[axis] * grid.spacing / 2;
        const double middle = (along[axis].low + along[axis].high) / 2;
        first_center[axis] = middle - (center_[axis] - grid.spacing / 2) / spacing[axis];
        grid.placement.steps[axis] = grid.spacing / spacing[axis] * upright.steps[axis];
        distance_.cells[axis] = kept.length(axis);
    }
    for (int axis = 0; axis < 3; ++axis) {
        const double first = shear.center_of(kept.first)[axis];
        distance_.placement.origin[axis] = grid.spacing / 2 + (first - first_center[axis]) * spacing[axis];
        for (int step = 0; step < 3; ++step)
            distance_.placement.steps[step][axis] = shear.steps[step][axis] * spacing[axis];
    }
    grid.placement.origin = upright.world(first_center);
    grid.placement.space = scan.placement.space;
    dead_ = distance_;
    std::vector<bool> tumor;
    std::vector<bool> dead;
    std::vector<bool> viable;
    kept.each([&](const Int3& p) {
        const float value = scan.box().contains(p) ? scan.values[scan.box().number(p)] : 0;
        tumor.push_back(is_tumor(value));
        dead.push_back(holds(labels.dead, value));
        viable.push_back(holds(labels.viable, value));
    });
    // Under shear these distances are stretched, which changes the edge's width but not its place.
    distance_.values = signed_distance(tumor, distance_.cells, spacing);
    dead_.values.assign(tumor.size(), labels.viable.empty() ? 1 : 0);
    if (!labels.dead.empty() && !labels.viable.empty()) {  // each point takes after the nearer kind
        const std::vector<float> to_dead = signed_distance(dead, dead_.cells, spacing);
        const std::vector<float> to_viable = signed_distance(viable, dead_.cells, spacing);
        for (std::size_t i = 0; i < tumor.size(); ++i)
            dead_.values[i] = static_cast<float>(inside((to_dead[i] - to_viable[i]) / 2));
    }
    if (!dead_shares.empty()) copy_overlap(scan.box(), dead_shares, kept, dead_.values);
    volume_ = static_cast<double>(voxels) * scan.placement.voxel_volume();
    scan.values = {};
    scan_ = std::move(scan);
}

double InitialTumor::distance_in_image(const Vec3& point) const {
    const Vec3 index = distance_.placement.index(point);
    Vec3 nearest = index;
    for (int axis = 0; axis < 3; ++axis) nearest[axis] = std::clamp(index[axis], 0.0, distance_.cells[axis] - 1.0);
    return distance_.sample(nearest) + norm(point - distance_.placement.world(nearest));
}

double InitialTumor::distance(const Region& region, const Vec3& point) const {
    return (region.is_mask() ? distance_in_image(point) : region.distance(point)) + shifts_[&region - regions_.data()];
}

double InitialTumor::clearance(const Vec3& point) const {
    double nearest = std::numeric_limits<double>::infinity();
    for (const Region& region : regions_) nearest = std::min(nearest, distance(region, point));
    return nearest - 4 / steepness_;  // where 0.03% of the edge is left
}

InitialTumor::Shares InitialTumor::at(const Vec3& point) const {
    Shares shares;
    double dead = 0;
    double vessels = 0;
    for (const Region& region : regions_) {  // a later region covers an earlier one
        const double share = inside(distance(region, point));
        const double labeled = region.is_mask() ? dead_.sample(dead_.placement.index(point)) : 0;
        shares.tumor = std::max(shares.tumor, share);
        const double cover = shares.tumor > 0 ? share / shares.tumor : 0;
        dead = std::lerp(dead, std::lerp(region.dead, 1.0, labeled), cover);
        vessels = std::lerp(vessels, region.vessels, cover);
    }
    return {shares.tumor, dead, std::lerp(1.0, vessels, sharp_share(Batch<double, 1>(shares.tumor)).raw)};
}

}  // namespace vivace::tumor
