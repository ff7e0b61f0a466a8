#include "vivace/models/tumor/start.hpp"

#include "vivace/comm/collectives.hpp"
#include "vivace/core/text.hpp"
#include "vivace/device/for_each.hpp"
#include "vivace/models/tumor/cell_table.hpp"
#include "vivace/models/tumor/distance.hpp"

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
bool has_labels(const Scan& scan, const Region& region, const std::string& key, Problems& problems) {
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
             "A table of cells with x, y, z (um), volume (um^3) and perhaps phase, as the agents model writes it. It "
             "is treated as an image, and the tumor has the cells' volume.");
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

Start::Start(const std::vector<Region>& regions, const Constants& constants, Domain& grid, Log& log, Problems& problems)
    : regions_(regions),
      steepness_((1 - constants.matrix.rest_fraction) * std::sqrt(constants.interface.well_depth / 2) /
                 constants.interface.tumor_width) {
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
        } else if (distance(region, grid.center_of(grid.voxel_at(point_of(center)))) > grid.spacing) {
            problems.add(key(region), "lies outside the grid, which reaches from the origin to {} mm.",
                         format_point(grid.center_of(grid.cells()) - grid.center_of({})));
        } else if (&region == &regions.front()) {
            center_ = point_of(center);
        }
    }
}

void Start::read_image(const Region& region, const std::string& key, Domain& grid, Log& log, Problems& problems) {
    Scan scan = read_nifti(*region.image);
    if (scan.forms_disagree) log.warn("{}: its qform and sform disagree; the sform is used.", region.image->string());
    if (scan.volumes() > 1) return problems.add(key + ".image", "holds {} volumes; expected one.", scan.volumes());
    if (has_labels(scan, region, key, problems)) adopt(std::move(scan), *region.labels, {}, grid, problems);
}

void Start::adopt(Scan scan, const Labels& labels, const std::vector<float>& dead_shares, Domain& grid,
                  Problems& problems) {
    const Vec3 spacing = scan.placement.spacing();
    const auto is_tumor = [&](float value) { return holds(labels.viable, value) || holds(labels.dead, value); };

    Box extent{scan.cells, {}};
    std::size_t voxels = 0;
    scan.box().each([&](const Int3& p) {
        if (!is_tumor(scan.values[scan.box().number(p)])) return;
        ++voxels;
        for (int axis = 0; axis < 3; ++axis) {
            extent.first[axis] = std::min(extent.first[axis], p[axis]);
            extent.end[axis] = std::max(extent.end[axis], p[axis] + 1);
        }
    });
    Int3 needed{};
    for (int axis = 0; axis < 3; ++axis) {
        needed[axis] = static_cast<int>(std::min(std::ceil(extent.length(axis) * spacing[axis] / grid.spacing), 1e9));
    }
    if (const double across = std::ranges::max(needed) * grid.spacing;
        grid.lengths.empty() && std::ranges::max(needed) > (problems.given("grid.spacing") ? 1024 : 128)) {
        return problems.add(
            "grid.spacing",
            "is {} mm, but the image's tumor is {:.3g} mm across. Try {:.2g} mm, with half of that for "
            "interface.tumor_width and matrix_width; the example tumor/segmentation has rates to match.",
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
    Vec3 first_center{};  // of the grid, as an index of the scan
    for (int axis = 0; axis < 3; ++axis) {
        const int margin = 1 + static_cast<int>(std::min(4 / steepness_ / spacing[axis], 32.0));
        kept.first[axis] = extent.first[axis] - margin;
        kept.end[axis] = extent.end[axis] + margin;
        center_[axis] = grid.lengths[axis] * grid.spacing / 2;
        const double middle = (extent.first[axis] + extent.end[axis] - 1) / 2.0;
        first_center[axis] = middle - (center_[axis] - grid.spacing / 2) / spacing[axis];
        grid.placement.steps[axis] = grid.spacing / spacing[axis] * scan.placement.steps[axis];
        distance_.cells[axis] = kept.length(axis);
        distance_.placement.origin[axis] = center_[axis] + (kept.first[axis] - middle) * spacing[axis];
        distance_.placement.steps[axis][axis] = spacing[axis];
    }
    grid.placement.origin = scan.placement.world(first_center);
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
    distance_.values = signed_distance(tumor, distance_.cells, spacing);
    dead_.values.assign(tumor.size(), labels.viable.empty() ? 1 : 0);
    if (!labels.dead.empty() && !labels.viable.empty()) {  // each point takes after the nearer kind
        const std::vector<float> to_dead = signed_distance(dead, dead_.cells, spacing);
        const std::vector<float> to_viable = signed_distance(viable, dead_.cells, spacing);
        for (std::size_t i = 0; i < tumor.size(); ++i)
            dead_.values[i] = static_cast<float>(inside((to_dead[i] - to_viable[i]) / 2));
    }
    if (!dead_shares.empty()) copy_overlap(scan.box(), dead_shares, kept, dead_.values);
    volume_ = static_cast<double>(voxels) * spacing[0] * spacing[1] * spacing[2];
    scan.values = {};
    scan_ = std::move(scan);
}

void Start::match_volume(const Domain& grid, const Context& context) {
    if (!scan_ || context.planned_ranks > 0) return;
    double reach = 8 / steepness_ + grid.spacing + std::ranges::max(scan_->placement.spacing());
    // Farther from the image's tumor, no shift leaves a grain of it.
    const double beyond = 2 * reach + 9 / steepness_;
    const Vec3 tail{{beyond, beyond, beyond}};
    const Vec3 last = point_of({1.0 * distance_.cells[0], 1.0 * distance_.cells[1], 1.0 * distance_.cells[2]});
    const Box near =
        Box{grid.voxel_at(distance_.placement.origin - tail), grid.voxel_at(distance_.placement.world(last) + tail)}
            .grown(1)
            .intersection(grid.box());
    const auto bound = [&](int rank) { return near.size() * rank / context.ranks.size(); };
    const std::size_t first = bound(context.ranks.rank());
    std::vector<float> distances(bound(context.ranks.rank() + 1) - first);
    parallel_for(context.device, distances.size(), [&](std::size_t i) {
        distances[i] = static_cast<float>(distance_in_image(grid.center_of(near.voxel(first + i))));
    });
    constexpr double grain = 1 << 24;  // whole numbers add up to the same on any number of ranks
    const auto share = [&](std::size_t i) { return std::llround(grain * inside(distances[i] + shift_)); };
    for (int halving = 0; halving < 30; ++halving, reach /= 2) {
        const auto sum =
            static_cast<double>(all_sum(context.ranks, parallel_sum(context.device, distances.size(), share)));
        shift_ += sum / grain * cube(grid.spacing) > volume_ ? reach : -reach;
    }
}

double Start::distance_in_image(const Vec3& point) const {
    const Vec3 index = distance_.placement.index(point);
    Vec3 nearest = index;
    for (int axis = 0; axis < 3; ++axis) nearest[axis] = std::clamp(index[axis], 0.0, distance_.cells[axis] - 1.0);
    return distance_.sample(nearest) + norm(point - distance_.placement.world(nearest)) + shift_;
}

double Start::distance(const Region& region, const Vec3& point) const {
    if (region.is_mask()) return distance_in_image(point);
    if (region.ball) return norm(point - point_of(region.ball->center)) - region.ball->radius;
    Vec3 outside{};
    double deepest = -std::numeric_limits<double>::infinity();
    for (std::size_t axis = 0; axis < region.box->half.size(); ++axis) {
        const double beyond = std::abs(point[axis] - region.box->center[axis]) - region.box->half[axis];
        outside[axis] = std::max(beyond, 0.0);
        deepest = std::max(deepest, beyond);
    }
    return norm(outside) + std::min(deepest, 0.0);
}

double Start::clearance(const Vec3& point) const {
    double nearest = std::numeric_limits<double>::infinity();
    for (const Region& region : regions_) nearest = std::min(nearest, distance(region, point));
    return nearest - 4 / steepness_;  // where 0.03% of the edge is left
}

Start::Shares Start::at(const Vec3& point) const {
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
    return {shares.tumor, dead, std::lerp(1.0, vessels, shares.tumor)};
}

}  // namespace vivace::tumor
