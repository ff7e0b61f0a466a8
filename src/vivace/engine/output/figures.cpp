#include "vivace/engine/output/figures.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "vivace/core/text.hpp"

namespace vivace {
namespace {

/// No more digits than a picture can show, to keep the report small.
template <class Numbers> Json rounded(const Numbers& numbers, int digits) {
    Json list = Json::array();
    for (const double x : numbers) {
        list.push_back(std::isfinite(x) ? Json(*parse_number<double>(fmt::format("{:.{}g}", x, digits))) : Json());
    }
    return list;
}

Json data_of(const Axis& axis) { return {{"label", axis.label}, {"logarithmic", axis.logarithmic}}; }

Json data_of(const std::vector<Layer>& layers) {
    Json list = Json::array();
    for (const Layer& layer : layers) {
        Json frames = Json::array();
        for (const auto& frame : layer.frames)
            frames.push_back({{"label", frame.label}, {"values", rounded(frame.values, 4)}});
        list.push_back({{"label", layer.label}, {"frames", std::move(frames)}});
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
