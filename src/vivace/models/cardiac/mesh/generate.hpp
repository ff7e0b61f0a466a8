#pragma once

#include "vivace/models/cardiac/mesh/keys.hpp"

namespace vivace::cardiac {

/// Cuts a lattice's square or cube along the walks from its lowest corner, `node`, to its highest, one axis at a
/// time (Kuhn's triangulation).
void add_cube(Mesh& mesh, std::int32_t node, const std::array<int, 3>& stride, std::int32_t tag);

/// A cable, sheet or slab of those.
Mesh generate_box(const std::vector<double>& lengths, double spacing);

/// Gives a slab fibers that turn through some degrees about z, and sheets across its layers.
void turn_fibers(Mesh& slab, double height, double turn);

/// With fibers, sheets across the wall, and the surfaces 1 "endo", 2 "epi" and 3 "base".
Mesh generate_ventricle(const Ventricle& shape, double spacing);

/// About how many elements a generated mesh would have, without making it.
double generated_elements(const MeshKeys& keys);

}  // namespace vivace::cardiac
