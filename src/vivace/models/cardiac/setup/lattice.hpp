#pragma once

// Meshes whose nodes lie on a lattice: boxes, and what is made from the voxels of an image.

#include "vivace/core/box.hpp"
#include "vivace/models/cardiac/mesh/discretization.hpp"
#include "vivace/models/cardiac/operator/rows.hpp"

namespace vivace::cardiac {

/// The lattice of a region, with the way in which its voxels are cut into elements. That repeats after two voxels.
class Lattice {
public:
    /// Nothing unless all of these elements, a sample of the region, lie on one lattice.
    static std::optional<Lattice> find(const Discretization& tissue, std::span<const std::int32_t> sample);

    /// A voxel's edges: as many as the mesh has dimensions.
    std::span<const Vec3> edges() const { return {edges_.data(), dimensions_}; }
    /// Three periods along each edge, so that the rows of the middle one are those of the infinite lattice.
    const Mesh& block() const { return block_; }

    /// The Miller indices of simple lattice planes whose normal is near this direction. Nothing if the direction
    /// leaves a flat mesh.
    std::optional<Int3> planes_across(const Vec3& direction) const;
    /// Normal to those planes, and as long as the number of them in a millimeter.
    Vec3 wave_vector(const Int3& planes) const;

    /// Diffusion in one dimension: the unknowns' rows, masses and distances along it.
    struct Chain {
        SparseMatrix rows;
        std::vector<double> mass, distance;
    };
    /// A plane wave is the same at all points of a plane that a period carries into each other. Taking those for one
    /// unknown folds the infinite lattice into a chain, with no walls to slow the wave. `block` is made of block().
    Chain fold(const Discretization& block, const Diffusivities& diffusivities, const Int3& planes, double length,
               Device device) const;

private:
    using Simplex = std::vector<Int3>;

    Lattice(const std::array<Vec3, 3>& edges, std::size_t dimensions);
    /// In voxels.
    Vec3 coordinates(const Vec3& offset) const;
    std::optional<Simplex> on_lattice(const Mesh& mesh, std::int32_t element, const Vec3& origin) const;
    std::vector<Simplex> period_at(const Discretization& tissue, std::int32_t element) const;
    void tile(const std::vector<Simplex>& period);

    std::size_t dimensions_;
    std::array<Vec3, 3> edges_, duals_{};
    Mesh block_;
};

}  // namespace vivace::cardiac
