#include "vivace/io/meshes/describe_mesh.hpp"

#include <nlohmann/json.hpp>

#include "vivace/core/exact_sum.hpp"

namespace vivace {
namespace {

std::size_t boundary_faces(const Mesh& mesh) {
    std::vector<std::array<std::int32_t, 3>> faces;
    for (std::size_t e = 0; e < mesh.elements(); ++e) {
        const auto at = mesh.element(e);
        for (int k = 0; k < 4; ++k)
            std::ranges::sort(faces.emplace_back(std::array{at[k], at[(k + 1) % 4], at[(k + 2) % 4]}));
    }
    std::sort(faces.begin(), faces.end());
    const std::size_t all = faces.size();
    return 2 * static_cast<std::size_t>(std::unique(faces.begin(), faces.end()) - faces.begin()) - all;
}

}  // namespace

Json describe_mesh(const MeshFile& file) {
    const Mesh& mesh = file.mesh;
    const auto count = static_cast<double>(mesh.elements());
    double measure = 0;
    double edge = 0;
    Extent sizes;
    std::map<std::int32_t, std::size_t> tags;
    for (std::size_t e = 0; e < mesh.elements(); ++e) {
        measure += mesh.measure(e);
        sizes += mesh.measure(e);
        edge += mesh.mean_edge(e) / count;
        ++tags[mesh.tags[e]];
    }
    const Bounds bounds = bounds_of(mesh.points);
    Json facts{{"kind", "mesh"},
               {"format", file.format},
               {"unit", file.unit.empty() ? "not stated" : file.unit},
               {"nodes", mesh.points.size()},
               {"elements", mesh.elements()},
               {"element_type", mesh.element_kind()},
               {mesh.measure_name(), measure},
               {"min", std::array<double, 3>(bounds.low)},
               {"max", std::array<double, 3>(bounds.high)},
               {"mean_edge", edge},
               {"smallest_element_to_mean", sizes.low * count / measure},
               {"fibers", !mesh.fibers.empty()},
               {"sheets", !mesh.sheets.empty()}};
    if (mesh.corners == 4) facts["boundary_faces"] = boundary_faces(mesh);
    for (const auto& [tag, elements] : tags) facts["tags"][std::to_string(tag)] = elements;
    for (const auto& [tag, surface] : mesh.surfaces) {
        facts["surfaces"][std::to_string(tag)] = {{"name", surface.name}, {"triangles", surface.triangles.size() / 3}};
    }
    if (!file.arrays.empty()) facts["cell_arrays"] = file.arrays;
    return facts;
}

}  // namespace vivace
