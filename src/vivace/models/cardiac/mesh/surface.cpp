#include "vivace/models/cardiac/mesh/surface.hpp"

#include "vivace/engine/output/surface_mesh.hpp"

namespace vivace::cardiac {

void Surface::add_point(const Discretization& tissue, std::int32_t node) {
    const auto point = static_cast<std::int32_t>(points_.size());
    points_.push_back(tissue.mesh().points[node]);
    if (tissue.scheme() == Scheme::fem) return terms_.push_back({node, point, 1});
    for (const std::int32_t element : tissue.elements_at(node))
        terms_.push_back({element, point, static_cast<float>(tissue.mass()[tissue.unknown_of()[element]])});
}

Surface::Surface(const Discretization& tissue) {
    const Mesh& mesh = tissue.mesh();
    const auto add_faces = [&](std::size_t element, std::vector<SurfaceMesh::Face>& faces) {
        if (!tissue.conducts(element)) return;
        const auto e = static_cast<std::int32_t>(element);
        const auto node = mesh.element(e);
        if (mesh.corners < 4) faces.push_back({{node[0], node[1], node.back()}, 0, e});
        for (int k = 0; mesh.corners == 4 && k < 4; ++k) {
            if (tissue.across(e)[k] < 0)
                faces.push_back({{node[(k + 1) % 4], node[(k + 2) % 4], node[(k + 3) % 4]}, 0, e});
        }
    };
    SurfaceMesh surface_mesh =
        surface_mesh_of(mesh, collect<SurfaceMesh::Face>(tissue.device(), mesh.elements(), add_faces), 20'000);
    for (const std::int32_t node : surface_mesh.nodes) add_point(tissue, node);
    std::ranges::stable_sort(terms_, {}, &Term::id);
    triangles_ = std::move(surface_mesh.triangles);
}

std::vector<float> Surface::sample(const BoxReader& field) const {
    std::vector<KnownMean> means(points_.size());
    auto term = terms_.begin();
    for (const Box& run : runs_of(field ? terms_.back().id + 1 : 0, 1 << 23)) {
        const std::vector<float> values = field(run);
        for (; term != terms_.end() && term->id < run.end[0]; ++term)
            means[term->point].add(values[term->id - run.first[0]], term->weight);
    }
    std::vector<float> values(means.size());
    std::ranges::transform(means, values.begin(), &KnownMean::value);
    return values;
}

}  // namespace vivace::cardiac
