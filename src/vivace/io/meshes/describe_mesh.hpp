#pragma once

#include "vivace/core/json.hpp"
#include "vivace/io/meshes/read_mesh.hpp"

namespace vivace {

/// What `vivace inspect` says of a mesh. Lengths are in the file's own unit.
Json describe_mesh(const MeshFile& file);

}  // namespace vivace
