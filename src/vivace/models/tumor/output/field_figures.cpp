#include "vivace/models/tumor/output/field_figures.hpp"

namespace vivace::tumor {

std::optional<Figure> slices_figure(const Frames& frames, ResultsFolder& folder,
                                    const std::vector<LabeledField>& fields, const Domain& grid, const Vec3& center) {
    const int most = fields.size() > 8 ? 64 : fields.size() > 2 ? 80 : 128;
    const std::array plane{Samples(grid, 0, most), Samples(grid, 1, most), Samples(grid.voxel_at(center)[2])};
    Heatmap map{{"x (mm)"}, {"y (mm)"}, plane[0].coordinates, plane[1].coordinates, {}, grid.dimensions() > 1};
    const auto slice = [&](double time, const BoxReader& read) {
        return Layer::Frame{fmt::format("day {:.4g}", time), sampled(read, grid, plane)};
    };
    for (const LabeledField& field : fields) {
        Layer layer = frames.layer(folder, field.name, field.label, 9, slice);
        if (!layer.frames.empty()) map.layers.push_back(std::move(layer));
    }
    if (map.layers.empty()) return {};
    return Figure{"Slices", "Through the tumor's center. output.fields chooses the fields.", map};
}

std::optional<Figure> surface_figure(const BoxReader& share, double level, const Named<BoxReader>& fields,
                                     const Domain& grid, double day) {
    constexpr int most = 80;
    const std::array axes{Samples(grid, 0, most), Samples(grid, 1, most), Samples(grid, 2, most)};
    auto [scene, weights] = surface(sampled(share, grid, axes), level, axes);
    if (scene.triangles.empty()) return {};
    for (const auto& [label, read] : fields) {
        const std::vector<float> samples = sampled(read, grid, axes);
        std::vector<float> values(weights.size());
        for (std::size_t i = 0; i < values.size(); ++i) {
            for (const auto& [sample, weight] : weights[i]) values[i] += static_cast<float>(weight * samples[sample]);
        }
        scene.layers.push_back({label, {{fmt::format("day {:.4g}", day), values}}});
    }
    return Figure{"Surface", "The outline that encloses the tumor's volume.", scene};
}

}  // namespace vivace::tumor
