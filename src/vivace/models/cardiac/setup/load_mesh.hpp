#pragma once

#include "vivace/engine/case/case.hpp"
#include "vivace/models/cardiac/mesh/keys.hpp"
#include "vivace/models/cardiac/setup/shared_input.hpp"

namespace vivace::cardiac {

struct LoadedMesh {
    SharedInput<Mesh> mesh;  ///< in mm, and without fibers of its own if the keys give one for all
    bool is_from_opencarp = false;
};

/// Hears of a mesh's size before it is generated, or as soon as its file is read. It may throw.
using MeshSizeCheck = std::function<void(double elements, int corners)>;

/// Reads or generates the mesh. Fills in its unit, and adds the files that were read to `inputs`.
LoadedMesh load_mesh(MeshKeys& keys, const MeshSizeCheck& check_size, const Context& context, InputCache::Files& inputs,
                     Problems& problems);

}  // namespace vivace::cardiac
