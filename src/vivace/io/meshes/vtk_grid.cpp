#include <algorithm>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/meshes/formats.hpp"

namespace vivace::meshes {
namespace {

/// The array that the user named, or else the first with a usual name.
const VtkGrid::Array* find_array(const VtkGrid& grid, const MeshFile& result, const std::string& named,
                                 std::initializer_list<std::string_view> usual, std::size_t components) {
    const std::string file = result.files[0].string();
    for (const std::string_view name : named.empty() ? std::vector(usual) : std::vector<std::string_view>{named}) {
        for (const VtkGrid::Array& array : grid.cell_arrays) {
            if (!equal_ignoring_case(array.name, name)) continue;
            if (array.values.size() != components * grid.types.size()) {
                throw InputError(
                    "{}: the array \"{}\" should have {} number(s) for each of {} cells, but has {} in all.", file,
                    array.name, components, grid.types.size(), array.values.size());
            }
            if (!std::ranges::all_of(array.values, [](double x) { return std::abs(x) < 1e18; })) {
                throw InputError("{}: the array \"{}\" holds a value that is not a finite number.", file, array.name);
            }
            return &array;
        }
    }
    if (named.empty()) return nullptr;
    throw InputError("{} has no cell array \"{}\"; {}", file, named, suggestion(named, result.arrays));
}

/// 0 for a cell that is only points. Quadratic (21 to 24) and Lagrange cells (68 to 71) list their corners first.
std::size_t corners_of(double type, const std::filesystem::path& file) {
    for (const auto& [code, corners] :
         {std::pair{1, 0}, {2, 0}, {3, 2}, {21, 2}, {68, 2}, {5, 3}, {22, 3}, {69, 3}, {10, 4}, {24, 4}, {71, 4}}) {
        if (type == code) return corners;
    }
    const char* name = type == 9    ? "quadrilaterals"
                       : type == 12 ? "hexahedra"
                       : type == 13 ? "wedges"
                       : type == 14 ? "pyramids"
                                    : "cells";
    throw InputError("{}: {} of type {} are not supported; only tetrahedra, triangles and lines are.", file.string(),
                     name, type);
}

std::int64_t whole(double x) { return std::abs(x) < 1e18 ? std::llround(x) : -1; }

}  // namespace

MeshFile from_vtk_grid(const VtkGrid& grid, const std::filesystem::path& file, const MeshArrays& arrays,
                       std::string format) {
    MeshFile result{{}, std::move(format), "", {file}, {}};
    for (const VtkGrid::Array& array : grid.cell_arrays) result.arrays.push_back(array.name);
    if (grid.ends.size() != grid.types.size()) {
        throw InputError("{}: there are {} cells, but {} cell types.", file.string(), grid.ends.size(),
                         grid.types.size());
    }
    const auto* tags =
        find_array(grid, result, arrays.tags,
                   {"tag", "tags", "elemTag", "gmsh:physical", "CellEntityIds", "Material", "region"}, 1);
    const auto* fibers = find_array(grid, result, arrays.fibers, {"fiber", "fibers", "fibre", "fibres"}, 3);
    const auto* sheets = find_array(grid, result, arrays.sheets, {"sheet", "sheets"}, 3);

    std::vector<Vec3> points(grid.points.size() / 3);
    for (std::size_t i = 0; i < 3 * points.size(); ++i) points[i / 3][i % 3] = grid.points[i];
    MeshBuilder builder(file, std::move(points));
    std::vector<std::int64_t> nodes;
    for (std::size_t cell = 0; cell < grid.types.size(); ++cell) {
        nodes.resize(corners_of(grid.types[cell], file));
        const std::int64_t first = cell == 0 ? 0 : whole(grid.ends[cell - 1]);
        const std::int64_t end = whole(grid.ends[cell]);
        if (end < first + std::ssize(nodes) || end > std::ssize(grid.connectivity)) {
            throw InputError("{}: cell {} (counting from 0) has too few nodes for its type.", file.string(), cell);
        }
        std::transform(grid.connectivity.begin() + first, grid.connectivity.begin() + first + std::ssize(nodes),
                       nodes.begin(), whole);
        if (!nodes.empty()) builder.add(nodes, tags != nullptr ? whole(tags->values[cell]) : 0, 0);
    }
    result.mesh = builder.finish();

    for (const auto& [array, directions] :
         {std::pair{fibers, &result.mesh.fibers}, {fibers != nullptr ? sheets : nullptr, &result.mesh.sheets}}) {
        for (std::size_t cell = 0; array != nullptr && cell < grid.types.size(); ++cell) {
            if (corners_of(grid.types[cell], file) != static_cast<std::size_t>(result.mesh.corners)) continue;
            std::copy_n(&array->values[3 * cell], 3, directions->emplace_back().begin());
        }
    }
    return result;
}

}  // namespace vivace::meshes
