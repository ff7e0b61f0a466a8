#pragma once

#include <filesystem>

#include "vivace/io/mesh.hpp"

namespace vivace {

/// Which of a VTK file's cell arrays hold what. Where a name is empty, the usual ones are looked for.
struct MeshArrays {
    std::string tags, fibers, sheets;
};

struct MeshFile {
    Mesh mesh;
    std::string format;
    std::string unit;                          ///< of length, where the format implies one
    std::vector<std::filesystem::path> files;  ///< all that were read
    std::vector<std::string> arrays;           ///< the cell arrays of a VTK file
};

bool is_mesh_file(const std::filesystem::path& file);

/// Reads openCARP, Gmsh, legacy VTK, VTU or TetGen files, by their extension. Only the elements of the highest
/// dimension are kept; none is flat, and all their indices are in range. Throws InputError.
MeshFile read_mesh(const std::filesystem::path& file, const MeshArrays& arrays = {});

/// An openCARP .vtx file: some of a mesh's nodes.
std::vector<std::int32_t> read_node_set(const std::filesystem::path& file, std::size_t nodes);

}  // namespace vivace
