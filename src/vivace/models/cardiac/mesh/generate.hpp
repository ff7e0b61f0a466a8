#pragma once

#include "vivace/device/device.hpp"
#include "vivace/models/cardiac/mesh/keys.hpp"

namespace vivace::cardiac {

/// The corners of the elements into which a lattice's square or cube is cut, as offsets from its lowest node: the walks
/// from there to its highest, one axis at a time (Kuhn's triangulation).
std::vector<std::int32_t> cube_corners(int dimension, const std::array<int, 3>& stride);

/// A cable, sheet or slab of those.
Mesh generate_box(const std::vector<double>& lengths, double spacing, Device device = Device::cpu());

/// Gives a slab fibers that turn through some degrees about z, and sheets across its layers.
void turn_fibers(Mesh& slab, double height, double turn, Device device = Device::cpu());

/// With fibers, sheets across the wall, and the surfaces 1 "endo", 2 "epi" and 3 "base".
Mesh generate_ventricle(const Ventricle& shape, double spacing);

/// About how many elements a generated mesh would have, without making it.
double generated_elements(const MeshKeys& keys);

}  // namespace vivace::cardiac
