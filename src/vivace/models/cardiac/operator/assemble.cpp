#include "vivace/models/cardiac/operator/assemble.hpp"

#include "vivace/models/cardiac/operator/finite_volumes.hpp"

namespace vivace::cardiac {
namespace {

/// Linear (P1) finite elements: A_ab = -sum over the elements of W grad phi_a . D grad phi_b, where W is an element's
/// length, area or volume.
void add_node_row(const Discretization& tissue, const Diffusivities& diffusivities, std::int32_t unknown,
                  SparseMatrix::Builder& row) {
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

std::array<Vec3, 4> shape_gradients(const Mesh& mesh, std::size_t element) {
    const auto edge = [&, at = mesh.element(element)](int corner) {
        return mesh.points[at[corner]] - mesh.points[at[0]];
    };
    std::array<Vec3, 4> gradients{};
    if (mesh.corners == 2) {
        gradients[1] = (1 / dot(edge(1), edge(1))) * edge(1);
    } else {
        const std::array<Vec3, 3> basis{edge(1), edge(2), mesh.corners == 4 ? edge(3) : cross(edge(1), edge(2))};
        const double scale = 1 / dot(basis[0], cross(basis[1], basis[2]));
        for (int k = 1; k < mesh.corners; ++k) gradients[k] = scale * cross(basis[k % 3], basis[(k + 1) % 3]);
    }
    gradients[0] = -1.0 * (gradients[1] + gradients[2] + gradients[3]);
    return gradients;
}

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
