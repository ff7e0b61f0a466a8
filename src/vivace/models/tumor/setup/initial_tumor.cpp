#include "vivace/models/tumor/setup/initial_tumor.hpp"

#include <nlohmann/json.hpp>

#include "vivace/comm/collectives.hpp"
#include "vivace/core/describe_keys.hpp"
#include "vivace/core/text.hpp"
#include "vivace/engine/context/input_cache.hpp"

namespace vivace::tumor {

InitialTumor::InitialTumor(const std::vector<Region>& regions, DiffuseEdge edge, double cell_share, Domain& grid,
                           const Context& context, Problems& problems)
    : regions_(regions), shifts_(regions.size()), edge_(edge) {
    const auto key = [&](const Region& region) { return fmt::format("initial[{}]", &region - regions.data()); };
    for (const Region& region : regions) {
        if (!region.is_mask()) continue;
        if (mask_) problems.add(key(region), "is a second image or table of cells; a case can have one.");
        problems.raise();
        // A file may be missing on some ranks only.
        fail_together(context.ranks, [&] { load_mask(region, key(region), grid, context.alone(), problems); });
        mask_volume_ = region.cells ? mask_->volume / cell_share : mask_->volume;
        center_ = grid.middle();
    }
    for (const Region& region : regions) {
        if (region.is_mask()) continue;
        const std::vector<double>& center = region.box ? region.box->center : region.ball->center;
        if (center.size() != grid.lengths.size() || (region.box && region.box->half.size() != center.size())) {
            problems.add(key(region), "must list {} numbers for a point, one for each axis of the grid.",
                         grid.dimensions());
        } else if (region.distance(grid.center_of(grid.voxel_at(region.center()))) > grid.spacing) {
            problems.add(key(region), "lies outside the grid, which reaches from the origin to {} mm.",
                         format_point(grid.center_of(grid.cells()) - grid.center_of({})));
        } else if (&region == &regions.front()) {
            center_ = region.center();
        }
    }
    problems.raise();
}

void InitialTumor::load_mask(const Region& region, const std::string& key, Domain& grid, const Context& context,
                             Problems& problems) {
    mask_ = read_mask(region, key, grid.spacing, context, problems);
    const Json source{{"mask", mask_source(region, grid.spacing)},
                      {"grid", resolved(slot_of(grid))},
                      {"spacing_given", problems.given("grid.spacing")},
                      {"steepness", edge_.steepness}};
    InputCache::Files others;
    placed_ = shared_input(context, source, others, [&] { return place_mask(*mask_, grid, edge_, problems); });
    grid = placed_->grid;
}

double InitialTumor::distance(const Region& region, const Vec3& point) const {
    return (region.is_mask() ? placed_->distance_at(point) : region.distance(point)) +
           shifts_[&region - regions_.data()];
}

double InitialTumor::clearance(const Vec3& point) const {
    double nearest = std::numeric_limits<double>::infinity();
    for (const Region& region : regions_) nearest = std::min(nearest, distance(region, point));
    return nearest - 4 / edge_.steepness;  // where 0.03% of the edge is left
}

InitialTumor::Shares InitialTumor::at(const Vec3& point) const {
    Shares shares;
    for (const Region& region : regions_) {  // a later region covers an earlier one
        const double share = edge_.inside(distance(region, point));
        const double labeled = region.is_mask() ? placed_->dead_share_at(point) : 0;
        shares.tumor = std::max(shares.tumor, share);
        const double cover = shares.tumor > 0 ? share / shares.tumor : 0;
        shares.dead = std::lerp(shares.dead, std::lerp(region.dead, 1.0, labeled), cover);
        shares.vessels = std::lerp(shares.vessels, region.vessels, cover);
    }
    return shares;
}

}  // namespace vivace::tumor
