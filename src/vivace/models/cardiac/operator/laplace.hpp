#pragma once

#include "vivace/models/cardiac/mesh/discretization.hpp"
#include "vivace/models/cardiac/operator/rows.hpp"

namespace vivace::cardiac {

/// Laplace's equation on all of a mesh, scar included, by linear finite elements. It is solved on the device.
class Laplace {
public:
    using Nodes = std::vector<std::int32_t>;

    Laplace(std::shared_ptr<const Mesh> mesh, Device device, Problems& problems);

    const Mesh& mesh() const { return tissue_.mesh(); }

    /// At each node, for each of the first `count` walls: the field that is 1 on that wall and 0 on the others, with no
    /// flux elsewhere. Where walls meet, it is 1.
    std::vector<std::vector<double>> solve(const std::vector<const Nodes*>& walls, std::size_t count) const;
    /// A field's value at a node, and its gradient there: the mean by volume over the node's elements, since one whose
    /// nodes all lie on a wall has none of its own.
    struct Sample {
        double value;
        Vec3 gradient;
    };
    /// For each node, those of all the fields.
    std::vector<Sample> samples(std::span<const std::vector<double>> fields) const;

private:
    Device device_;
    Discretization tissue_;
    SparseMatrix rows_;
};

}  // namespace vivace::cardiac
