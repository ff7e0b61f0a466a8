#include "viewer.hpp"

#include <nlohmann/json.hpp>

#include "vivace/core/error.hpp"

namespace vivace::app::serve {
namespace {

/// Of the first step, the last, and a few between.
std::array<float, 2> range_of(const FieldFile& file, const FieldInfo& field) {
    const std::size_t last = file.times().size() - 1, gaps = std::clamp<std::size_t>(last, 1, 5);
    float low = INFINITY, high = -INFINITY;
    for (std::size_t i = 0; i <= gaps; ++i) {
        for (const float value : file.values(field, i * last / gaps))
            low = std::min(low, value), high = std::max(high, value);  // both keep their first argument over NaN
    }
    return {low, high};
}

/// Some of the particles as points, or the discs in which a plane meets them.
Figure particle_figure(const FieldFile& file, const FieldInfo& field, std::size_t step, const std::optional<Cut>& cut) {
    const std::vector<float> values = file.values(field, step), radii = file.values(file.field("radius"), step);
    const std::vector<Vec3> points = file.particles(step);
    std::vector<std::size_t> seen;
    for (std::size_t i = 0; i < points.size(); ++i) {
        if (!cut || std::abs(points[i][cut->axis] - cut->at) < radii.at(i)) seen.push_back(i);
    }
    const std::size_t stride = seen.size() / (cut ? 5'000 : 30'000) + 1;
    Scene scene;
    Section::Discs discs;
    Layer::Frame frame;
    for (std::size_t k = 0; k < seen.size(); k += stride) {
        const Vec3& point = scene.points.emplace_back(points[seen[k]]);
        frame.values.push_back(values.at(seen[k]));
        if (!cut) continue;
        const double squared = std::pow(radii[seen[k]], 2) - std::pow(point[cut->axis] - cut->at, 2);
        discs.x.push_back(static_cast<float>(point[cut->in_plane()[0]]));
        discs.y.push_back(static_cast<float>(point[cut->in_plane()[1]]));
        discs.radius.push_back(static_cast<float>(std::sqrt(squared * static_cast<double>(stride))));
    }
    scene.layers = {{"", {frame}}};
    if (!cut) return {"", "", scene};
    return {"", "", Section{{}, {}, {discs}, {}, scene.layers}};
}

}  // namespace

Viewer::Opened::Opened(const std::filesystem::path& name) : path(name), written(last_write_time(name)), file(name) {
    if (file.kind() == FieldFile::Kind::mesh) mesh = file.mesh();
}

Viewer::Opened& Viewer::open(const std::filesystem::path& file) {
    if (!is_regular_file(file)) throw InputError("{} is not a file.", file.string());
    if (!opened_ || opened_->path != file || opened_->written != last_write_time(file)) opened_.emplace(file);
    return *opened_;
}

Json Viewer::describe(const std::filesystem::path& file) {
    const std::lock_guard lock(mutex_);
    const Opened& opened = open(file);
    const FieldFile& data = opened.file;
    Json facts{{"times", data.times()}, {"fields", Json::array()}};
    Bounds bounds{};
    if (data.kind() == FieldFile::Kind::mesh) {
        facts["kind"] = opened.mesh.corners == 4 ? "mesh" : "sheet";
        bounds = bounds_of(opened.mesh.points);
    } else if (data.kind() == FieldFile::Kind::image) {
        const ImageGrid image = data.image();
        facts["kind"] = "image";
        bounds = {image.origin, image.origin};
        for (int axis = 0; axis < 3; ++axis)
            bounds.high[axis] += image.spacing * static_cast<double>(image.cells[axis]);
    } else {
        facts["kind"] = "particles";
        std::vector<Vec3> points = data.particles(0);
        std::ranges::copy(data.particles(data.times().size() - 1), std::back_inserter(points));
        if (!points.empty()) bounds = bounds_of(points);
    }
    facts["low"] = std::array<double, 3>(bounds.low);
    facts["high"] = std::array<double, 3>(bounds.high);
    for (const FieldInfo& field : data.fields())
        facts["fields"].push_back({{"name", field.name}, {"unit", field.unit}});
    return facts;
}

Json Viewer::view(const std::filesystem::path& file, const Json& wish) {
    const std::lock_guard lock(mutex_);
    Opened& opened = open(file);
    const FieldFile& data = opened.file;
    const FieldInfo& field = data.field(wish.at("field"));
    const auto step = wish.at("step").get<std::size_t>();
    std::optional<Cut> cut;
    if (wish.contains("axis")) cut = Cut{std::clamp(wish["axis"].get<int>(), 0, 2), wish.at("at")};

    Figure figure;
    if (data.kind() == FieldFile::Kind::particles) {
        figure = particle_figure(data, field, step, cut);
    } else {
        const std::vector<float> values = data.values(field, step);
        std::optional<Sampling>& sampling = cut ? opened.slice : opened.whole;
        if (!sampling || (cut && *cut != opened.cut))
            sampling = data.kind() == FieldFile::Kind::mesh ? sample(opened.mesh, cut) : sample(data.image(), cut);
        opened.cut = cut.value_or(opened.cut);
        std::visit(
            [&](auto picture) {
                if (wish.value("values_only", false)) picture = {};
                picture.layers = {{"", {{"", sampling->of(values, field.on)}}}};
                figure.content = std::move(picture);
            },
            sampling->picture);
    }
    if (!opened.ranges.contains(field.name)) opened.ranges[field.name] = range_of(data, field);
    return {{"figure", to_json(figure)}, {"range", opened.ranges[field.name]}};
}

}  // namespace vivace::app::serve
