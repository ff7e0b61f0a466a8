#include "vivace/models/receptors/measured.hpp"

#include "vivace/core/error.hpp"
#include "vivace/io/localizations.hpp"
#include "vivace/models/receptors/point_grid.hpp"
#include "vivace/numerics/statistics.hpp"

namespace vivace::receptors {
namespace {

/// Dots of one channel that are linked by steps of at most `radius` become their centroid.
std::vector<Measured::Dot> merged(const std::vector<Measured::Dot>& dots, double radius) {
    Membrane extent{{radius, radius}, Boundary::reflecting};
    for (const Point& dot : dots) extent.size = {std::max(extent.size[0], dot.x), std::max(extent.size[1], dot.y)};
    const PointGrid grid = grid_of(extent, radius, dots);
    std::vector<bool> taken(dots.size());
    std::vector<Measured::Dot> centroids;
    for (int first = 0; first < std::ssize(dots); ++first) {
        if (taken[first]) continue;
        taken[first] = true;
        Point sum;
        std::vector<int> linked{first};
        for (std::size_t next = 0; next < linked.size(); ++next) {
            const Measured::Dot& dot = dots[linked[next]];
            sum = {sum.x + dot.x, sum.y + dot.y};
            grid.each_near(dot, [&](int other, Point, double) {
                if (taken[other] || dots[other].channel != dot.channel) return;
                taken[other] = true;
                linked.push_back(other);
            });
        }
        const auto count = static_cast<double>(linked.size());
        centroids.push_back({{sum.x / count, sum.y / count}, dots[first].channel, dots[first].angle});
    }
    return centroids;
}

}  // namespace

void MeasuredKeys::declare(Keys& keys) {
    keys.add("file", file, "A table from ThunderSTORM, Nanoimager, Elyra or N-STORM, or one with x_nm and y_nm.")
        .required();
    keys.add("pixel_size", pixel_size, "For a table in pixels.").unit("nm").above(0);
    keys.add("window", window, "[left, bottom, right, top] of the part to keep. By default the points' bounding box.")
        .unit("nm");
    keys.add("merge", merge, "Points of a channel that are linked within this distance are blinks of one molecule.")
        .unit("nm")
        .at_least(0);
}

void MeasuredKeys::check(Problems& problems) const {
    if (window && ((*window)[2] <= (*window)[0] || (*window)[3] <= (*window)[1]))
        problems.add("window", "is empty. It lists left, bottom, right and top, in that order.");
}

Measured MeasuredKeys::read(bool always_framed) const {
    const Localizations table = read_localizations(file, pixel_size);
    const auto xs = std::ranges::minmax(table.x);
    const auto ys = std::ranges::minmax(table.y);
    const auto [left, bottom, right, top] = window.value_or(std::array{xs.min, ys.min, xs.max, ys.max});
    Measured measured;
    if (window || always_framed || !table.is_own) measured.window = {right - left, top - bottom};
    const Point corner = measured.window ? Point{left, bottom} : Point{};

    measured.rows = table.x.size();
    for (std::size_t row = 0; row < measured.rows; ++row) {
        const std::string channel = table.channel.empty() ? "" : table.channel[row];
        if (!channel.empty() && std::ranges::find(measured.channels, channel) == measured.channels.end())
            measured.channels.push_back(channel);
        if (table.x[row] < left || table.x[row] > right || table.y[row] < bottom || table.y[row] > top) continue;
        measured.dots.push_back({{table.x[row] - corner.x, table.y[row] - corner.y}, channel, {}});
        if (!table.degrees.empty()) measured.dots.back().angle = std::remainder(table.degrees[row], 360) * degree;
    }
    measured.in_window = measured.dots.size();
    if (measured.dots.empty()) {
        throw InputError("{} has no point in the window; its points lie in [{:g}, {:g}, {:g}, {:g}] nm.", file.string(),
                         xs.min, ys.min, xs.max, ys.max);
    }
    if (!table.precision.empty()) measured.median_precision = quantile_of(table.precision, 0.5);
    if (merge > 0) measured.dots = merged(measured.dots, merge);
    return measured;
}

}  // namespace vivace::receptors
