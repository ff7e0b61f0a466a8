#include "vivace/models/receptors/points/outline.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "vivace/models/receptors/points/raster.hpp"

namespace vivace::receptors {
namespace {

using Points = std::vector<Vec2>;

constexpr double smallest_cell = 1500;      // nm across; a smaller group of points is a cluster, and no cell
constexpr std::size_t fewest_in_cell = 10;  // points
constexpr double share_in_cells = 0.9;      // of the points; the rest may be background
constexpr int many_parts = 6;               // pieces and holes of an outline

/// A bead shows in every frame, and would outweigh the cell. So no spot keeps more points than the twelfth fullest
/// has, or than the fullest hundredth of the spots begin with.
Points without_hot_spots(const Points& points) {
    constexpr double side = 100;  // nm
    struct Placed {
        std::array<double, 4> key;  ///< the spot, and the place in it: the order of rows changes nothing
        bool shares_spot(const Placed& other) const { return key[0] == other.key[0] && key[1] == other.key[1]; }
    };
    std::vector<Placed> placed;
    placed.reserve(points.size());
    for (const auto& [x, y] : points) placed.push_back({{std::floor(y / side), std::floor(x / side), x, y}});
    std::ranges::sort(placed, {}, &Placed::key);
    std::vector<std::size_t> counts;
    for (std::size_t i = 0; i < placed.size(); ++i) {
        if (i == 0 || !placed[i].shares_spot(placed[i - 1])) counts.push_back(0);
        ++counts.back();
    }
    const std::size_t hot = std::max<std::size_t>(12, counts.size() / 100);
    if (counts.size() < 4 * hot) return points;
    std::vector<std::size_t> ranked = counts;
    std::ranges::nth_element(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(hot - 1), std::greater());
    Points kept;
    std::size_t first = 0;
    for (const std::size_t count : counts) {
        const std::size_t taken = std::min(count, ranked[hot - 1]);
        for (std::size_t i = 0; i < taken; ++i) {
            const auto& key = placed[first + (2 * i + 1) * count / (2 * taken)].key;
            kept.push_back({key[2], key[3]});
        }
        first += count;
    }
    return kept;
}

std::vector<char> occupied(const Points& points, const Raster& raster) {
    std::vector<char> marked(raster.size());
    for (const Vec2& point : points) marked[raster.index_of(point)] = 1;
    return marked;
}

/// The points that lie in groups as large as a cell, when those in touching pixels are linked.
Points in_cells(const Points& points, double pixel) {
    const Raster raster(Extent(points), 0, pixel);
    const Patches patches(occupied(points, raster), raster);
    struct Group {
        Extent extent;
        std::size_t members = 0;
    };
    std::vector<Group> groups(patches.count);
    const auto group_of = [&](Vec2 point) -> Group& { return groups[patches.labels[raster.index_of(point)]]; };
    for (const Vec2& point : points) {
        Group& group = group_of(point);
        group.extent.add(point);
        ++group.members;
    }
    const auto is_in_cell = [&](Vec2 point) {
        const auto& [extent, members] = group_of(point);
        if (static_cast<double>(members) >= share_in_cells * static_cast<double>(points.size())) return true;
        return members >= fewest_in_cell && extent.diagonal() >= smallest_cell;
    };
    Points found;
    std::ranges::copy_if(points, back_inserter(found), is_in_cell);
    return found;
}

/// The smallest pixel that links nearly all points into cells: about 0.8 of the spacing of random points, or of
/// clusters.
double linking_length(const Points& points) {
    const double enough = share_in_cells * static_cast<double>(points.size());
    double high = Extent(points).longer_side();
    double low = high / Raster::finest;
    while (high > 1.1 * low) {
        const double middle = std::sqrt(low * high);
        (static_cast<double>(in_cells(points, middle).size()) >= enough ? high : low) = middle;
    }
    return high;
}

/// Removes strays that are so far away that no raster would resolve the cells, and returns the linking length.
double crop_to_cells(Points& points) {
    for (;;) {
        const double link = linking_length(points);
        const Extent cells(in_cells(points, 2 * link));
        const bool is_flat = !(cells.width() > 0 && cells.height() > 0);
        if (is_flat || cells.longer_side() > Extent(points).longer_side() / 4) return link;
        std::erase_if(points, [&](Vec2 point) { return !cells.contains(point); });
    }
}

/// The closing of the points by a disc. A pixel is in it if its depth is above the radius.
struct Closing {
    Closing(const Points& points, double disc_radius, double pixel)
        : radius(disc_radius), raster(Extent(points), radius, pixel) {
        std::vector<char> marked = occupied(points, raster);
        gaps = distance_transform(marked, raster);
        std::ranges::transform(gaps, marked.begin(), [&](float gap) { return gap > radius; });
        depths = distance_transform(marked, raster);
    }

    /// The pixels that are deeper than this.
    Window deeper_than(double depth) const {
        const auto chords = [&](double y) {
            const float* row = &depths[raster.index_of({raster.corner.x, y})];
            Chords found;
            for (int x = 0; x < raster.columns; ++x) {
                if (row[x] <= depth) continue;
                if (x == 0 || row[x - 1] <= depth) found.push_back({raster.corner.x + x * raster.pixel, 0});
                found.back()[1] = raster.corner.x + (x + 1) * raster.pixel;
            }
            return found;
        };
        return {chords, raster.corner.y, raster.corner.y + raster.rows * raster.pixel, raster.rows};
    }

    /// How many pieces and holes those have.
    int parts_deeper_than(double depth) const {
        int parts = -1;  // the surroundings are no hole
        std::vector<char> marked(depths.size());
        for (const bool inside : {true, false}) {
            std::ranges::transform(depths, marked.begin(), [&](float own) { return (own > depth) == inside; });
            parts += Patches(marked, raster).count;
        }
        return parts;
    }

    /// The share of the points in the outermost third of their area.
    double share_in_rim(const Points& points, double depth) const {
        std::vector<float> inside;
        std::ranges::copy_if(depths, back_inserter(inside), [&](float own) { return own > depth; });
        const auto rim = inside.begin() + std::ssize(inside) / 3;
        std::ranges::nth_element(inside, rim);
        const auto is_in_rim = [&](Vec2 point) { return depths[raster.index_of(point)] <= *rim; };
        return static_cast<double>(std::ranges::count_if(points, is_in_rim)) / static_cast<double>(points.size());
    }

    double radius;
    Raster raster;
    std::vector<float> gaps;    ///< to the nearest point
    std::vector<float> depths;  ///< to the nearest center of an empty disc
};

struct Spacing {
    double typical;  ///< 1 / sqrt(density) for random points
    double widest;   ///< the same, as the widest gaps show it; larger where clusters take up room
};

/// From the empty-space function. Among random points, the distance to the nearest has the mean 0.5 s, the median
/// 0.470 s and the ninth decile 0.856 s.
Spacing spacing_within(const Closing& closing) {
    std::vector<float> gaps;
    for (int i = 0; i < closing.raster.size(); ++i) {
        if (closing.depths[i] > closing.radius) gaps.push_back(closing.gaps[i]);
    }
    const auto quantile = [&](double share) {
        const auto place = gaps.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(gaps.size()));
        std::nth_element(gaps.begin(), place, gaps.end());
        return static_cast<double>(*place);
    };
    const double typical = 2 * std::accumulate(gaps.begin(), gaps.end(), 0.0) / static_cast<double>(gaps.size());
    return {typical, std::max({typical, (quantile(0.9) - quantile(0.5)) / 0.386, closing.raster.pixel})};
}

/// The outline, as one linking length shows it.
struct Hull {
    std::optional<Window> window;  ///< nothing if it cannot be told from the box
    double link = 0, spacing = 0;
    bool has_many_parts = false;
    bool fades = false;      ///< toward its edges, as clusters do and cells do not
    bool is_uneven = false;  ///< with wider gaps than random points leave

    bool is_of_clusters() const { return has_many_parts && (fades || is_uneven); }
};

Hull hull_at(double link, const Points& all, std::array<double, 2> box) {
    const Points points = in_cells(all, 2 * link);
    if (points.empty()) return {};
    const Spacing spacing = spacing_within(Closing(points, 5 * link, link / 8));
    const Closing closing(points, 3 * spacing.widest, spacing.widest / 12);
    const double pixel = closing.raster.pixel;
    const double between = std::midpoint(spacing.typical, spacing.widest);
    const double shortfall = 0.79 * between * std::cbrt(between / closing.radius);
    // The nearest pixel of a set lies about a quarter of a pixel inside its edge.
    const double depth = closing.radius - std::max(shortfall - 0.25 * pixel, 0.0);
    Hull hull{.window = closing.deeper_than(depth), .link = link, .spacing = spacing.widest};

    const auto fills = [&](double width, double height) {
        // The hull's area is uncertain by about the root of the number of points on its edge, each with its share.
        const double perimeter = 2 * (width + height);
        const double uncertainty = spacing.widest * std::sqrt(0.6 * perimeter * spacing.widest);
        return hull.window->area() > width * height - 2 * uncertainty - 0.25 * perimeter * pixel;
    };
    const Extent own(points);
    if (fills(box[0], box[1])) {
        hull.window.reset();
    } else if (own.width() > 0 && own.height() > 0 && fills(own.width(), own.height())) {
        hull.window = Window::rectangle(own.low, own.high);
    } else {
        hull.has_many_parts = closing.parts_deeper_than(depth) >= many_parts;
        hull.fades = closing.share_in_rim(points, depth) < 0.2;
        hull.is_uneven = spacing.widest > 1.25 * spacing.typical;
    }
    return hull;
}

}  // namespace

Outline outline_of(const Points& all, std::array<double, 2> box) {
    constexpr std::size_t fewest = 30;
    if (all.size() < fewest || box[0] * box[1] == 0 || Extent(all).longer_side() == 0) return {};
    Points points = without_hot_spots(all);
    double link = crop_to_cells(points);
    const Hull finest = hull_at(link, points, box);

    // Wide clusters link up early, so the length grows until the spacing is measured within the hull that it gives.
    Hull hull = finest;
    while (hull.window && (hull.is_of_clusters() || hull.spacing > 1.85 * link)) {
        link = std::max(hull.is_of_clusters() ? 2 * link : 0, 0.6 * hull.spacing);
        hull = hull_at(link, points, box);
    }
    if (link > finest.link && (finest.has_many_parts || finest.fades))
        return {.window = hull.window, .is_doubtful = true, .other = finest.window};
    return {.window = hull.window, .is_doubtful = hull.has_many_parts || hull.fades};
}

}  // namespace vivace::receptors
