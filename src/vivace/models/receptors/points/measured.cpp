#include "vivace/models/receptors/points/measured.hpp"

#include <limits>
#include <nlohmann/json.hpp>

#include "vivace/core/describe_keys.hpp"
#include "vivace/core/error.hpp"
#include "vivace/engine/context/input_cache.hpp"
#include "vivace/models/receptors/system/point_grid.hpp"
#include "vivace/numerics/statistics.hpp"

namespace vivace::receptors {
namespace {

/// Single-linkage clustering: points of one channel that are linked by steps of at most `radius` and `max_gap` frames
/// become their centroid.
std::vector<MeasuredPoints::Point> merged(const std::vector<MeasuredPoints::Point>& dots, double radius, int max_gap) {
    Membrane extent{{radius, radius}, Boundary::reflecting};
    for (const Vec2& dot : dots) extent.size = {std::max(extent.size[0], dot.x), std::max(extent.size[1], dot.y)};
    const PointGrid grid = grid_of(extent, radius, dots);
    std::vector<bool> taken(dots.size());
    std::vector<MeasuredPoints::Point> centroids;
    for (int first = 0; first < std::ssize(dots); ++first) {
        if (taken[first]) continue;
        taken[first] = true;
        Vec2 sum;
        std::vector<int> linked{first};
        for (std::size_t next = 0; next < linked.size(); ++next) {
            const MeasuredPoints::Point& dot = dots[linked[next]];
            sum = {sum.x + dot.x, sum.y + dot.y};
            grid.each_near(dot, [&](int other, Vec2, double) {
                if (taken[other] || std::abs(dots[other].frame - dot.frame) > max_gap) return;
                if (dots[other].channel != dot.channel) return;
                taken[other] = true;
                linked.push_back(other);
            });
        }
        const auto count = static_cast<double>(linked.size());
        centroids.push_back({{sum.x / count, sum.y / count}, dots[first].channel, dots[first].angle});
    }
    return centroids;
}

MeasuredPoints read_points(const MeasuredKeys& keys, bool always_framed) {
    LocalizationFormat wanted = keys.format;
    wanted.with_frames = keys.merge > 0;
    const Localizations table = read_localizations(keys.file, wanted);
    const auto xs = std::ranges::minmax(table.x);
    const auto ys = std::ranges::minmax(table.y);
    const std::optional<Region> region = keys.part.region();
    const auto [left, bottom, right, top] =
        region ? region->bounds : keys.part.window.value_or(Bounds{xs.min, ys.min, xs.max, ys.max});
    const auto is_in_region = [&](Vec2 point) {
        const auto holds_it = [&](const auto& chord) { return chord[0] <= point.x && point.x <= chord[1]; };
        return !region || std::ranges::any_of(region->shape(point.y), holds_it);
    };
    MeasuredPoints measured;
    if (region || keys.part.window || always_framed || !table.is_own) measured.window = {right - left, top - bottom};
    const Vec2 corner = measured.window ? Vec2{left, bottom} : Vec2{};

    measured.failed_fits = table.failed_fits;
    measured.rows = table.x.size() + table.failed_fits;
    for (std::size_t row = 0; row < table.x.size(); ++row) {
        const std::string channel = table.channel.empty() ? "" : table.channel[row];
        if (!channel.empty() && std::ranges::find(measured.channels, channel) == measured.channels.end())
            measured.channels.push_back(channel);
        if (table.x[row] < left || table.x[row] > right || table.y[row] < bottom || table.y[row] > top) continue;
        if (!is_in_region({table.x[row], table.y[row]})) continue;
        measured.dots.push_back({{table.x[row] - corner.x, table.y[row] - corner.y}, channel, {}});
        if (!table.frame.empty()) measured.dots.back().frame = table.frame[row];
        if (!table.degrees.empty()) measured.dots.back().angle = std::remainder(table.degrees[row], 360) * degree;
    }
    measured.in_window = measured.dots.size();
    if (measured.dots.empty()) {
        throw InputError("{} has no point in the window; its points lie in [{:g}, {:g}, {:g}, {:g}] nm.",
                         keys.file.string(), xs.min, ys.min, xs.max, ys.max);
    }
    if (region) {
        const auto from_corner = [&](double y) {
            Chords chords = region->shape(y + corner.y);
            for (auto& chord : chords) chord = {chord[0] - corner.x, chord[1] - corner.x};
            return chords;
        };
        measured.shape.emplace(from_corner, 0, top - bottom, 4096);
    }
    if (!table.precision.empty()) measured.median_precision = quantile_of(table.precision, 0.5);
    if (keys.merge > 0) measured.dots = merged(measured.dots, keys.merge, keys.max_gap);
    return measured;
}

}  // namespace

void MeasuredKeys::declare(Keys& keys) {
    keys.add("file", file, "A microscope's table of localizations, or one with x_nm and y_nm.").required();
    keys.add("x", format.x, "The column of x, if it has no usual name.");
    keys.add("y", format.y, "The column of y, likewise.");
    keys.add("frame", format.frame, "The column of frame numbers, likewise.");
    keys.add("unit", format.unit, "Of positions whose heading states none, such as \"nm\" or \"um\".");
    keys.add("pixel_size", format.pixel_size, "For a table in pixels.").unit("nm").above(0);
    part.declare(keys);
    keys.add("merge", merge, "Points of a channel that are linked within this distance are blinks of one molecule.")
        .unit("nm")
        .at_least(0);
    keys.add("max_gap", max_gap, "The most by which the frames of two linked points differ, if the table has frames.")
        .at_least(0);
}

void MeasuredKeys::migrate_stored(Json& table) {
    if (table.is_object() && !table.contains("max_gap")) table["max_gap"] = std::numeric_limits<int>::max();
}

PointTable::PointTable(MeasuredKeys keys, bool always_framed, const Context& context)
    : source_{{"table", resolved(slot_of(keys))}, {"always_framed", always_framed}} {
    InputCache::Files others;
    points_ = shared_input(context, source_, others, [&] { return read_points(keys, always_framed); });
    if (points_->failed_fits == 0) return;
    context.log.warn("{} rows of {} have no finite position, and are left out.", points_->failed_fits,
                     keys.file.filename().string());
}

std::shared_ptr<const Outline> PointTable::outline(const Context& context) const {
    InputCache::Files others;
    return shared_input(context, source_, others, [&] {
        return outline_of({points_->dots.begin(), points_->dots.end()}, *points_->window);
    });
}

void PointTable::warn_if_unfilled(const Context& context, std::string_view effect) const {
    const std::shared_ptr<const Outline> filled = outline(context);
    if (!filled->window) return;
    const auto [width, height] = *points_->window;
    const double share = filled->window->area() / (points_->shape ? points_->shape->area() : width * height);
    if (share < 0.9) context.log.warn("The points fill only {:.0f}% of their window, so {}", 100 * share, effect);
}

}  // namespace vivace::receptors
