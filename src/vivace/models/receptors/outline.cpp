#include "vivace/models/receptors/outline.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace vivace::receptors {
namespace {

constexpr int finest_raster = 2048;     // pixels along a side
constexpr double smallest_cell = 1500;  // nm across; a smaller group of points is a cluster, and no cell
constexpr float far_away = 1e9F;

/// Square pixels over the box and a margin around it.
struct Raster {
    Raster(std::array<double, 2> box, double margin, double wanted_pixel)
        : pixel(std::max(wanted_pixel, (std::ranges::max(box) + 2 * margin) / finest_raster)),
          border(margin > 0 ? margin + 2 * pixel : 0),
          columns(static_cast<int>((box[0] + 2 * border) / pixel) + 1),
          rows(static_cast<int>((box[1] + 2 * border) / pixel) + 1) {}

    int size() const { return columns * rows; }
    int index_of(Point point) const {
        return static_cast<int>((point.y + border) / pixel) * columns + static_cast<int>((point.x + border) / pixel);
    }

    double pixel, border;
    int columns, rows;
};

/// Whether nine points in ten lie in groups as large as a cell, when those in touching pixels are linked.
bool links_into_cells(const std::vector<Point>& points, const Raster& raster) {
    std::vector<int> counts(raster.size());
    for (const Point& point : points) ++counts[raster.index_of(point)];
    const double enough = 0.9 * static_cast<double>(points.size());
    double in_cells = 0;
    std::vector<std::array<int, 2>> group;
    for (int first = 0; first < raster.size(); ++first) {
        if (counts[first] == 0) continue;
        int members = std::exchange(counts[first], 0);
        group.assign(1, {first % raster.columns, first / raster.columns});
        std::array low = group[0];
        std::array high = group[0];
        for (std::size_t next = 0; next < group.size(); ++next) {
            const auto [column, row] = group[next];
            low = {std::min(low[0], column), std::min(low[1], row)};
            high = {std::max(high[0], column), std::max(high[1], row)};
            for (int y = std::max(row - 1, 0); y < std::min(row + 2, raster.rows); ++y) {
                for (int x = std::max(column - 1, 0); x < std::min(column + 2, raster.columns); ++x) {
                    if (counts[y * raster.columns + x] > 0) group.push_back({x, y});
                    members += std::exchange(counts[y * raster.columns + x], 0);
                }
            }
        }
        const double across = raster.pixel * std::hypot(high[0] - low[0], high[1] - low[1]);
        if (across >= smallest_cell || members >= enough) in_cells += members;
    }
    return in_cells >= enough;
}

/// The smallest pixel that does so: about 0.8 of the spacing of random points, or of clusters.
double linking_length(const std::vector<Point>& points, std::array<double, 2> box) {
    double high = std::ranges::max(box);
    double low = high / finest_raster;
    while (high > 1.1 * low) {
        const double middle = std::sqrt(low * high);
        (links_into_cells(points, Raster(box, 0, middle)) ? high : low) = middle;
    }
    return high;
}

/// The exact Euclidean distance transform of Felzenszwalb and Huttenlocher (2012). It takes 0 in the pixels of a set
/// and `far_away` in the others, and gives each one's distance to the set in nm.
std::vector<float> distance_transform(std::vector<float> field, const Raster& raster) {
    const int columns = raster.columns;
    for (int i = columns; i < raster.size(); ++i) field[i] = std::min(field[i], field[i - columns] + 1);
    for (int i = raster.size() - columns; i-- > 0;) field[i] = std::min(field[i], field[i + columns] + 1);
    // Along each row, the lower envelope of the parabolas (x - apex)^2 + height^2.
    struct Parabola {
        double apex, height_squared, from;
    };
    std::vector<Parabola> envelope;
    for (int row = 0; row < raster.size(); row += columns) {
        envelope.clear();
        for (int x = 0; x < columns; ++x) {
            if (field[row + x] >= far_away) continue;
            Parabola next{.apex = 1.0 * x, .height_squared = 1.0 * field[row + x] * field[row + x], .from = -1};
            for (; !envelope.empty(); envelope.pop_back()) {
                const Parabola& last = envelope.back();
                next.from = (x + last.apex + (next.height_squared - last.height_squared) / (x - last.apex)) / 2;
                if (next.from > last.from) break;
            }
            envelope.push_back(next);
        }
        std::size_t lowest = 0;
        for (int x = 0; x < columns; ++x) {
            while (lowest + 1 < envelope.size() && envelope[lowest + 1].from < x) ++lowest;
            const double along = x - envelope[lowest].apex;
            field[row + x] =
                static_cast<float>(raster.pixel * std::sqrt(along * along + envelope[lowest].height_squared));
        }
    }
    return field;
}

/// The closing of the points by a disc. A pixel is in it if its depth is above the radius.
struct Closing {
    Closing(const std::vector<Point>& points, std::array<double, 2> box, double disc_radius, double pixel)
        : radius(disc_radius), raster(box, radius, pixel) {
        std::vector<float> set(raster.size(), far_away);
        for (const Point& point : points) set[raster.index_of(point)] = 0;
        gaps = distance_transform(set, raster);
        std::ranges::transform(gaps, set.begin(), [&](float gap) { return gap > radius ? 0 : far_away; });
        depths = distance_transform(std::move(set), raster);
    }

    /// The pixels that are deeper than this.
    Window deeper_than(double depth) const {
        const auto chords = [&](double y) {
            const float* row = &depths[raster.index_of({-raster.border, y})];
            Chords found;
            for (int x = 0; x < raster.columns; ++x) {
                if (row[x] <= depth) continue;
                if (x == 0 || row[x - 1] <= depth) found.push_back({x * raster.pixel - raster.border, 0});
                found.back()[1] = (x + 1) * raster.pixel - raster.border;
            }
            return found;
        };
        return {chords, -raster.border, raster.rows * raster.pixel - raster.border, raster.rows};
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

}  // namespace

std::optional<Window> outline_of(const std::vector<Point>& points, std::array<double, 2> box) {
    constexpr std::size_t fewest = 30;
    if (points.size() < fewest || box[0] * box[1] == 0) return {};
    const double link = linking_length(points, box);
    const Spacing spacing = spacing_within(Closing(points, box, 5 * link, link / 8));
    const Closing hull(points, box, 3 * spacing.widest, spacing.widest / 12);
    const double between = std::midpoint(spacing.typical, spacing.widest);
    const double shortfall = 0.79 * between * std::cbrt(between / hull.radius);
    // The nearest pixel of a set lies about a quarter of a pixel inside its edge.
    Window outline = hull.deeper_than(hull.radius + 0.25 * hull.raster.pixel - shortfall);

    // The hull's area is uncertain by about the root of the number of points on its edge, each with its share.
    const double perimeter = 2 * (box[0] + box[1]);
    const double uncertainty = spacing.widest * std::sqrt(0.6 * perimeter * spacing.widest);
    if (outline.area() > box[0] * box[1] - 2 * uncertainty - 0.25 * perimeter * hull.raster.pixel) return {};
    return outline;
}

}  // namespace vivace::receptors
