#include "vivace/models/cardiac/operator/assemble.hpp"

#include "vivace/models/cardiac/operator/finite_volumes.hpp"

namespace vivace::cardiac {
namespace {

/// Linear (P1) finite elements: A_ab = -sum over the elements of W grad phi_a . D grad phi_b, where W is an element's
/// length, area or volume.
__attribute__((flatten)) void add_node_row(const Discretization& tissue, const Diffusivities& diffusivities,
                                           std::int32_t unknown, SparseMatrix::Builder& row) {
    const Mesh& mesh = tissue.mesh();
    const std::int32_t node = tissue.ids()[unknown];
    for (const std::int32_t element : tissue.elements_at(node)) {
        const auto corners = mesh.element(element);
        const std::array<Vec3, 4> gradients = shape_gradients(mesh, element);
        const Vec3 flux = mesh.measure(element) * (tissue.diffusivity(element, diffusivities) *
                                                   gradients[std::ranges::find(corners, node) - corners.begin()]);
        for (int k = 0; k < mesh.corners; ++k) row.add(tissue.unknown_of()[corners[k]], -dot(gradients[k], flux));
    }
}

}  // namespace

SparseMatrix assemble(const Discretization& tissue, const Diffusivities& diffusivities,
                      std::span<const std::int32_t> unknowns, std::span<const std::uint8_t> halvings, Device device) {
    return coupling_rows(device, unknowns, [&](std::int32_t unknown, SparseMatrix::Builder& row) {
        if (tissue.scheme() == Scheme::fv) {
            add_volume_row(tissue, diffusivities, unknown, halvings, row);
        } else {
            add_node_row(tissue, diffusivities, unknown, row);
        }
    });
}

}  // namespace vivace::cardiac
