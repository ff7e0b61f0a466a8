#pragma once

#include "vivace/models/cardiac/mesh/discretization.hpp"
#include "vivace/models/cardiac/operator/rows.hpp"

namespace vivace::cardiac {

/// Some unknowns' rows of the tissue's scheme. The rows and the columns of the whole matrix each sum to zero.
/// `halvings` counts, for every unknown, how often its finite-volume correction has been halved; or it is empty.
SparseMatrix assemble(const Discretization& tissue, const Diffusivities& diffusivities,
                      std::span<const std::int32_t> unknowns, std::span<const std::uint8_t> halvings, Device device);

/// Of each corner's linear shape function, within the element's own line, plane or volume.
inline std::array<Vec3, 4> shape_gradients(const Mesh& mesh, std::size_t element) {
    const auto at = mesh.element(element);
    const Vec3 a = mesh.points[at[1]] - mesh.points[at[0]];
    std::array<Vec3, 4> gradients{};
    if (mesh.corners == 2) {
        gradients[1] = (1 / dot(a, a)) * a;
    } else {
        const Vec3 b = mesh.points[at[2]] - mesh.points[at[0]];
        const Vec3 c = mesh.corners == 4 ? mesh.points[at[3]] - mesh.points[at[0]] : cross(a, b);
        const double scale = 1 / dot(a, cross(b, c));
        gradients[1] = scale * cross(b, c);
        gradients[2] = scale * cross(c, a);
        if (mesh.corners == 4) gradients[3] = scale * cross(a, b);
    }
    gradients[0] = -1.0 * (gradients[1] + gradients[2] + gradients[3]);
    return gradients;
}

}  // namespace vivace::cardiac
