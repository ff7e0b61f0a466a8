#pragma once

// What the readers of the mesh formats share.

#include <optional>

#include "vivace/io/meshes/read_mesh.hpp"
#include "vivace/io/text/scanner.hpp"

namespace vivace::meshes {

MeshFile read_opencarp(const std::filesystem::path& file);
MeshFile read_gmsh(const std::filesystem::path& file);
MeshFile read_tetgen(const std::filesystem::path& file);
MeshFile read_legacy_vtk(const std::filesystem::path& file, const MeshArrays& arrays);
MeshFile read_vtu(const std::filesystem::path& file, const MeshArrays& arrays);

/// Takes a file's elements as they come, and keeps those of the highest dimension. Triangles beside tetrahedra
/// become labeled surfaces.
class MeshBuilder {
public:
    /// `file` is the one that holds the elements.
    MeshBuilder(std::filesystem::path file, std::vector<Vec3> points);

    /// `nodes` count from `first_node`. `line` is 0 in a binary file.
    void add(std::span<const std::int64_t> nodes, std::int64_t tag, std::size_t line, std::int64_t first_node = 0);
    Mesh finish();

private:
    std::filesystem::path file_;
    std::vector<Vec3> points_;
    std::array<Mesh, 5> by_corners_;
    std::size_t added_ = 0;
};

/// The file beside `file` with that extension, in either letter case.
std::optional<std::filesystem::path> companion(const std::filesystem::path& file, std::string_view extension);
std::filesystem::path required_companion(const std::filesystem::path& file, std::string_view extension);

Vec3 read_point(Scanner& scanner);

/// The rest of a file: a row for each element, with its fiber and then any other directions.
void read_directions(Scanner& scanner, std::int64_t vectors, Mesh& mesh);

/// An unstructured grid of either VTK format, before it is checked.
struct VtkGrid {
    struct Array {
        std::string name;
        std::vector<double> values;
    };
    std::vector<double> points, connectivity, ends, types;
    std::vector<Array> cell_arrays;
};
MeshFile from_vtk_grid(const VtkGrid& grid, const std::filesystem::path& file, const MeshArrays& arrays,
                       std::string format);

}  // namespace vivace::meshes
