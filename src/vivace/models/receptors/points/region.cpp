#include "vivace/models/receptors/points/region.hpp"

#include <algorithm>
#include <cmath>

#include "vivace/core/error.hpp"
#include "vivace/io/text/table.hpp"

namespace vivace::receptors {
namespace {

constexpr Bounds no_bounds{INFINITY, INFINITY, -INFINITY, -INFINITY};

Bounds around_both(const Bounds& a, const Bounds& b) {
    return {std::min(a[0], b[0]), std::min(a[1], b[1]), std::max(a[2], b[2]), std::max(a[3], b[3])};
}

Region disc_region(const std::array<double, 3>& disc) {
    const auto chords = [disc](double y) {
        const double squared = disc[2] * disc[2] - (y - disc[1]) * (y - disc[1]);
        return squared < 0 ? Chords() : Chords{{disc[0] - std::sqrt(squared), disc[0] + std::sqrt(squared)}};
    };
    const auto [x, y, radius] = disc;
    return {chords, {x - radius, y - radius, x + radius, y + radius}};
}

/// By the even-odd rule.
Region polygon_region(const std::vector<std::array<double, 2>>& corners) {
    const auto chords = [corners](double y) {
        std::vector<double> crossings;
        for (std::size_t i = 0; i < corners.size(); ++i) {
            const auto& from = corners[i];
            const auto& to = corners[(i + 1) % corners.size()];
            if ((from[1] <= y) != (to[1] <= y))
                crossings.push_back(std::lerp(from[0], to[0], (y - from[1]) / (to[1] - from[1])));
        }
        std::sort(crossings.begin(), crossings.end());
        Chords found;
        for (std::size_t i = 0; i < crossings.size(); i += 2) found.push_back({crossings[i], crossings[i + 1]});
        return found;
    };
    Bounds bounds = no_bounds;
    for (const auto& [x, y] : corners) bounds = around_both(bounds, {x, y, x, y});
    return {chords, bounds};
}

Region mask_region(const RegionKeys::Mask& mask) {
    const TextTable image(mask.file);
    const double pixel = mask.pixel_size;
    std::vector<Chords> rows(image.rows());
    Bounds bounds = no_bounds;
    for (int y = 0; y < std::ssize(rows); ++y) {
        for (int x = 0; x < static_cast<int>(image.columns()); ++x) {
            if (image.number(y, x) == 0) continue;
            rows[y].push_back({x * pixel, (x + 1) * pixel});
            bounds = around_both(bounds, {x * pixel, y * pixel, (x + 1) * pixel, (y + 1) * pixel});
        }
        rows[y] = joined(std::move(rows[y]));
    }
    if (bounds == no_bounds) throw InputError("{} is 0 in every pixel.", mask.file.string());
    const auto chords = [rows, pixel](double y) {
        return y < 0 || y / pixel >= static_cast<double>(rows.size()) ? Chords()
                                                                      : rows[static_cast<std::size_t>(y / pixel)];
    };
    return {chords, bounds};
}

}  // namespace

void RegionKeys::Mask::declare(Keys& keys) {
    keys.add("file", file, "A text image, as ImageJ saves it: a row for each y from 0 on, and 0 outside.").required();
    keys.add("pixel_size", pixel_size, "Of that image.").unit("nm").above(0).required();
}

void RegionKeys::declare(Keys& keys) {
    keys.add("window", window, "[left, bottom, right, top] of the part to keep.").unit("nm");
    keys.add("discs", discs, "Parts to keep, each as [x, y, radius].").unit("nm");
    keys.add("polygons", polygons, "Parts to keep, each as a list of corners [x, y].").unit("nm");
    keys.add("mask", mask, "The part to keep, as an image.");
}

void RegionKeys::check(Problems& problems) const {
    if (window && ((*window)[2] <= (*window)[0] || (*window)[3] <= (*window)[1]))
        problems.add("window", "is empty. It lists left, bottom, right and top, in that order.");
    if (discs && std::ranges::any_of(*discs, [](const auto& disc) { return disc[2] <= 0; }))
        problems.add("discs", "must have radii above 0.");
    if (polygons && std::ranges::any_of(*polygons, [](const auto& corners) { return corners.size() < 3; }))
        problems.add("polygons", "need three corners each.");
}

std::optional<Region> RegionKeys::region() const {
    std::vector<Region> parts;
    if (discs) std::ranges::transform(*discs, back_inserter(parts), disc_region);
    if (polygons) std::ranges::transform(*polygons, back_inserter(parts), polygon_region);
    if (mask) parts.push_back(mask_region(*mask));
    if (parts.empty()) return {};
    Bounds bounds = no_bounds;
    for (const Region& part : parts) bounds = around_both(bounds, part.bounds);
    if (window) {
        const auto [left, bottom, right, top] = *window;
        bounds = {std::max(bounds[0], left), std::max(bounds[1], bottom), std::min(bounds[2], right),
                  std::min(bounds[3], top)};
    }
    const auto chords = [parts, bounds](double y) {
        Chords all;
        for (const Region& part : parts) {
            for (const auto& [left, right] : part.shape(y)) {
                if (right > bounds[0] && left < bounds[2])
                    all.push_back({std::max(left, bounds[0]), std::min(right, bounds[2])});
            }
        }
        return joined(std::move(all));
    };
    return Region{chords, bounds};
}

}  // namespace vivace::receptors
