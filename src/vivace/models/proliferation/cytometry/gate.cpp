#include "vivace/models/proliferation/cytometry/gate.hpp"

#include <cmath>

namespace vivace::proliferation {
namespace {

using Vertex = std::array<double, 2>;

bool lies_on(const Vertex& a, const Vertex& b, double x, double y) {
    const double left = (b[0] - a[0]) * (y - a[1]);
    const double right = (b[1] - a[1]) * (x - a[0]);
    return std::abs(left - right) <= 1e-12 * std::abs(left + right) && (x - a[0]) * (x - b[0]) <= 0 &&
           (y - a[1]) * (y - b[1]) <= 0;
}

/// Whether a ray to the right crosses the outline an odd number of times. As in Gating-ML, the outline is inside.
bool contains(const std::vector<Vertex>& polygon, double x, double y) {
    bool inside = false;
    Vertex a = polygon.back();
    for (const Vertex& b : polygon) {
        if (lies_on(a, b, x, y)) return true;
        if ((a[1] > y) != (b[1] > y) && x < a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0])) inside = !inside;
        a = b;
    }
    return inside;
}

}  // namespace

void Gate::declare(Keys& keys) {
    keys.add("channels", channels, "One for a range, or x and y for a polygon.").or_single().required();
    keys.add("min", min, "The lowest value that a range keeps.");
    keys.add("max", max, "A range keeps the values below this.");
    keys.add("polygon", polygon, "Its corners as [x, y], in the channels' own values.");
    keys.add("axes", axes, "The scale, or those of x and y, on which the polygon's sides are straight.")
        .choices({"linear", "log", "asinh"})
        .or_single();
    keys.add("cofactor", cofactor, "An asinh axis shows asinh(value/cofactor).").above(0);
    keys.add("invert", invert, "Keep the events outside instead.");
}

void Gate::check(Problems& problems) const {
    if (axes.empty() || axes.size() > 2) return problems.add("axes", "must name one scale or two.");
    const bool is_range = channels.size() == 1 && (min || max) && polygon.empty();
    const bool is_polygon = channels.size() == 2 && !min && !max && polygon.size() >= 3;
    if (!is_range && !is_polygon)
        problems.add("", "needs one channel with a min or a max, or two channels with a polygon of 3 or more corners.");
    if (min && max && *min >= *max) problems.add("max", "must be above min.");
    for (const Vertex& corner : polygon) {
        if ((axes.front() == Axis::log && corner[0] <= 0) || (axes.back() == Axis::log && corner[1] <= 0))
            return problems.add("polygon", "has a corner at or below 0 on a log axis; use asinh.");
    }
}

double Gate::plotted(double value, std::size_t axis) const {
    const Axis scale = axis == 0 ? axes.front() : axes.back();
    if (scale == Axis::log) return std::log(std::max(value, 1e-300));
    return scale == Axis::asinh ? std::asinh(value / cofactor) : value;
}

void Gate::apply(const FcsDataSet& data, std::vector<std::size_t>& events) const {
    const std::vector<double>& x = data.channel(channels.front()).values;
    const std::vector<double>& y = data.channel(channels.back()).values;
    std::vector<Vertex> outline = polygon;
    for (Vertex& corner : outline) corner = {plotted(corner[0], 0), plotted(corner[1], 1)};
    std::erase_if(events, [&](std::size_t i) {
        if (outline.empty()) return ((!min || x[i] >= *min) && (!max || x[i] < *max)) == invert;
        return contains(outline, plotted(x[i], 0), plotted(y[i], 1)) == invert;
    });
}

}  // namespace vivace::proliferation
