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

    /// At each node: the field that is 1 on some nodes and 0 on others, with no flux elsewhere.
    std::vector<double> solve(const Nodes& ones, std::initializer_list<const Nodes*> zeros) const;

    /// At each node, the mean by volume over its elements: one whose nodes all lie on a wall has none of its own.
    std::vector<Vec3> gradient(const std::vector<double>& field) const;

private:
    Device device_;
    Discretization tissue_;
    SparseMatrix rows_;
};

}  // namespace vivace::cardiac
