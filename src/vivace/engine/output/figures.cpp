#include "vivace/engine/output/figures.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "vivace/core/exact_sum.hpp"
#include "vivace/core/text.hpp"

namespace vivace {
namespace {

/// To a multiple of 10^power. A whole number is stored as one, which is shorter to write.
Json rounded_to(double x, int power) {
    constexpr int exact_powers = 22;  // of ten, in double precision
    if (!std::isfinite(x)) return {};
    if (std::abs(power) > exact_powers) return *parse_number<double>(fmt::format("{:.5g}", x));
    static const auto tens = [] {
        std::array<double, exact_powers + 1> powers{1};
        for (int k = 1; k <= exact_powers; ++k) powers.at(k) = 10 * powers.at(k - 1);
        return powers;
    }();
    const double ten = tens.at(std::abs(power));
    const double near = power < 0 ? std::nearbyint(x * ten) / ten : std::nearbyint(x / ten) * ten;
    return std::abs(near) < 1e9 && near == std::trunc(near) ? Json(static_cast<std::int64_t>(near)) : Json(near);
}

/// The power of ten of the last among so many significant digits.
int last_digit(double x, int digits) {
    return std::isnormal(x) ? static_cast<int>(std::floor(std::log10(std::abs(x)))) + 1 - digits : 0;
}

/// No more digits than a picture can show, to keep the report small.
template <class Numbers> Json rounded(const Numbers& numbers, int digits) {
    Json::array_t list;
    list.reserve(numbers.size());
    for (const double x : numbers) list.push_back(rounded_to(x, last_digit(x, digits)));
    return list;
}

/// Colors can tell apart only shares of a layer's range: a thousandth in a still picture, a hundredth in a movie.
int last_digit(const Layer& layer) {
    Extent extent;
    for (const Layer::Frame& frame : layer.frames) {
        for (const float value : frame.values) extent += std::isfinite(value) ? Extent{value, value} : Extent{};
    }
    const double size = std::max(std::abs(extent.low), std::abs(extent.high));
    return std::min(last_digit(std::max(extent.high - extent.low, 1e-3 * size), layer.frames.size() > 1 ? 3 : 4), 0);
}

Json data_of(const Axis& axis) { return {{"label", axis.label}, {"logarithmic", axis.logarithmic}}; }

Json data_of(const std::vector<Layer>& layers) {
    Json list = Json::array();
    for (const Layer& layer : layers) {
        Json frames = Json::array();
        const int power = last_digit(layer);
        for (const Layer::Frame& frame : layer.frames) {
            Json::array_t values;
            values.reserve(frame.values.size());
            for (const float value : frame.values) values.push_back(rounded_to(value, power));
            frames.emplace_back(Json{{"label", frame.label}})["values"] = std::move(values);
        }
        list.emplace_back(Json{{"label", layer.label}})["frames"] = std::move(frames);
    }
    return list;
}

Json data_of(const Plot& plot) {
    constexpr std::array styles{"line", "dashes", "steps", "points", "bars"};
    Json data{{"kind", "plot"},          {"x", data_of(plot.x)},
              {"y", data_of(plot.y)},    {"equal_axes", plot.equal_axes},
              {"curves", Json::array()}, {"marks", Json::array()}};
    for (const Curve& curve : plot.curves) {
        data["curves"].push_back({{"name", curve.name},
                                  {"style", styles.at(static_cast<std::size_t>(curve.style))},
                                  {"x", rounded(curve.x, 7)},
                                  {"y", rounded(curve.y, 6)},
                                  {"low", rounded(curve.low, 6)},
                                  {"high", rounded(curve.high, 6)}});
    }
    for (const Plot::Mark& mark : plot.marks) data["marks"].push_back({{"x", mark.x}, {"label", mark.label}});
    return data;
}

Json data_of(const Heatmap& map) {
    return {{"kind", "heatmap"},
            {"x", data_of(map.x)},
            {"y", data_of(map.y)},
            {"equal_axes", map.equal_axes},
            {"xs", rounded(map.xs, 6)},
            {"ys", rounded(map.ys, 6)},
            {"layers", data_of(map.layers)}};
}

Json data_of(const Scene& scene) {
    std::vector<double> coordinates;
    for (const Vec3& point : scene.points) coordinates.insert(coordinates.end(), point.begin(), point.end());
    return {{"kind", "scene"},
            {"unit", scene.unit},
            {"points", rounded(coordinates, 5)},
            {"triangles", scene.triangles},
            {"layers", data_of(scene.layers)}};
}

Json data_of(const Section& section) {
    Json frames = Json::array();
    for (const Section::Discs& discs : section.frames)
        frames.push_back(
            {{"x", rounded(discs.x, 5)}, {"y", rounded(discs.y, 5)}, {"radius", rounded(discs.radius, 3)}});
    return {{"kind", "section"}, {"x", data_of(section.x)},  {"y", data_of(section.y)},
            {"frames", frames},  {"groups", section.groups}, {"layers", data_of(section.layers)}};
}

Json data_of(const Table& table) { return {{"kind", "table"}, {"columns", table.columns}, {"rows", table.rows}}; }

}  // namespace

Json to_json(const Figure& figure) {
    Json data = std::visit([](const auto& content) { return data_of(content); }, figure.content);
    data["title"] = figure.title;
    data["caption"] = figure.caption;
    return data;
}

std::string with_unit(std::string_view name, std::string_view unit) {
    return unit.empty() ? std::string(name) : fmt::format("{} ({})", name, unit);
}

std::vector<std::size_t> evenly_spread(std::size_t count, std::size_t most) {
    std::vector<std::size_t> chosen;
    if (count == 0) return chosen;
    const std::size_t last = count - 1;
    for (std::size_t item = 0; item < last; item += (last + most - 2) / (most - 1)) chosen.push_back(item);
    chosen.push_back(last);
    return chosen;
}

}  // namespace vivace
