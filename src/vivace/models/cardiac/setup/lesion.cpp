#include "vivace/models/cardiac/setup/lesion.hpp"

#include "vivace/io/meshes/read_mesh.hpp"
#include "vivace/models/cardiac/setup/picked.hpp"

namespace vivace::cardiac {
namespace {

/// From which a lesion's margin is measured. Single nodes are no unknowns of the finite volumes.
std::vector<Vec3> points_of(const Discretization& tissue, const Place& place, std::span<const std::int32_t> unknowns) {
    const std::vector<Vec3>& nodes = tissue.mesh().points;
    return place.nodes ? picked(nodes, read_node_set(*place.nodes, nodes.size()))
                       : picked(tissue.positions(), unknowns);
}

}  // namespace

void LesionKeys::declare(Keys& keys) {
    Place::declare(keys);
    keys.add("margin", margin, "The lesion also takes the tissue within this distance of its place.")
        .unit("mm")
        .above(0);
}

std::span<const std::int32_t> elements_of(const Discretization& tissue, std::size_t unknown) {
    const std::int32_t& id = tissue.ids()[unknown];
    return tissue.scheme() == Scheme::fv ? std::span(&id, 1) : tissue.elements_at(id);
}

std::vector<std::int32_t> elements_around(const Discretization& tissue, std::span<const std::int32_t> unknowns,
                                          std::span<const Vec3> points, double margin) {
    std::vector<std::uint8_t> is_taken(tissue.mesh().elements());
    const auto take = [&](std::span<const std::int32_t> some) {
        for (const std::int32_t unknown : some) {
            for (const std::int32_t element : elements_of(tissue, unknown))
                std::atomic_ref(is_taken[element]).store(1, std::memory_order_relaxed);
        }
    };
    take(unknowns);
    // A node takes the elements around it, which reach about half an edge further.
    const double reach = margin - (tissue.scheme() == Scheme::fv ? 0 : tissue.mean_edge() / 2);
    parallel_for(tissue.device(), points.size(), [&](std::size_t k) { take(unknowns_near(tissue, points[k], reach)); });
    return indices_where(tissue.device(), is_taken.size(), [&](std::size_t element) { return is_taken[element] != 0; });
}

std::vector<std::int32_t> ablated_elements(const Discretization& tissue, std::span<const LesionKeys> lesions,
                                           Problems& problems) {
    std::vector<std::int32_t> all;
    for (std::size_t i = 0; i < lesions.size(); ++i) {
        const LesionKeys& lesion = lesions[i];
        const std::vector<std::int32_t> unknowns = select_unknowns(tissue, lesion);
        const std::vector<std::int32_t> own =
            elements_around(tissue, unknowns, lesion.margin ? points_of(tissue, lesion, unknowns) : std::vector<Vec3>(),
                            lesion.margin.value_or(0));
        if (own.empty()) {
            problems.add(fmt::format("lesion[{}]", i),
                         "takes no tissue that conducts: it lies in scar or off the mesh, names a tag that no element "
                         "has, or is thinner than the mean edge of {:.3g} mm and needs a margin.",
                         tissue.mean_edge());
        }
        all.insert(all.end(), own.begin(), own.end());
    }
    std::sort(all.begin(), all.end());
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
}

double measure_of(const Mesh& mesh, std::span<const std::int32_t> elements) {
    double sum = 0;
    for (const std::int32_t element : elements) sum += mesh.measure(element);
    return sum;
}

}  // namespace vivace::cardiac
