#pragma once

#include "vivace/models/cardiac/mesh_keys.hpp"

namespace vivace::cardiac {

/// A cable, sheet or slab. Each square or cube is cut along the walks from its lowest corner to its highest, one
/// axis at a time (Kuhn's triangulation).
Mesh generate_box(const std::vector<double>& lengths, double spacing);

/// With fibers, sheets across the wall, and the surfaces 1 "endo", 2 "epi" and 3 "base".
Mesh generate_ventricle(const Ventricle& shape, double spacing);

/// About how many elements either would have, without making them.
double generated_elements(const MeshKeys& keys);

}  // namespace vivace::cardiac
