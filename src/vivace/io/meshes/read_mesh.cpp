#include "vivace/io/meshes/read_mesh.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "vivace/core/error.hpp"
#include "vivace/core/text.hpp"
#include "vivace/io/meshes/formats.hpp"

namespace vivace {
namespace {

namespace fs = std::filesystem;

bool has_extension(const fs::path& file, std::initializer_list<std::string_view> extensions) {
    return std::ranges::find(extensions, lowercase(file.extension().string())) != extensions.end();
}

}  // namespace

bool is_mesh_file(const fs::path& file) {
    return has_extension(file, {".pts", ".elem", ".lon", ".msh", ".vtk", ".vtu", ".node", ".ele"});
}

MeshFile read_mesh(const fs::path& file, const MeshArrays& arrays) {
    if (has_extension(file, {".vtk"})) return meshes::read_legacy_vtk(file, arrays);
    if (has_extension(file, {".vtu"})) return meshes::read_vtu(file, arrays);
    if (!is_mesh_file(file)) {
        throw InputError(
            "{} is not a mesh that Vivace reads: openCARP (.pts), Gmsh (.msh), VTK (.vtk, .vtu) or TetGen (.node).",
            file.string());
    }
    if (!(arrays.tags + arrays.fibers + arrays.sheets).empty())
        throw InputError("{} has no named arrays; only VTK files do.", file.string());
    if (has_extension(file, {".msh"})) return meshes::read_gmsh(file);
    return has_extension(file, {".node", ".ele"}) ? meshes::read_tetgen(file) : meshes::read_opencarp(file);
}

namespace meshes {

MeshBuilder::MeshBuilder(fs::path file, std::vector<Vec3> points) : file_(std::move(file)), points_(std::move(points)) {
    const auto unsound = std::ranges::find_if(points_, [](const Vec3& point) { return !std::isfinite(norm(point)); });
    if (unsound != points_.end()) {
        throw InputError("{}: node {} (counting from 0) has no finite position.", file_.string(),
                         unsound - points_.begin());
    }
}

void MeshBuilder::add(std::span<const std::int64_t> nodes, std::int64_t tag, std::size_t line,
                      std::int64_t first_node) {
    const auto where = [&] {
        return line > 0 ? fmt::format("{}:{}: this element", file_.string(), line)
                        : fmt::format("{}: element {} (counting from 0)", file_.string(), added_);
    };
    Mesh& mesh = by_corners_.at(nodes.size());
    mesh.corners = static_cast<int>(nodes.size());
    for (const std::int64_t node : nodes) {
        if (node < first_node || node - first_node >= std::ssize(points_)) {
            throw InputError("{} names node {}, but the nodes run from {} to {}.", where(), node, first_node,
                             first_node + std::ssize(points_) - 1);
        }
        mesh.connectivity.push_back(static_cast<std::int32_t>(node - first_node));
    }
    if (tag != static_cast<std::int32_t>(tag)) throw InputError("{} has the tag {}, which is too large.", where(), tag);
    if (mesh.connectivity.size() > std::numeric_limits<std::int32_t>::max())
        throw InputError("{} is one more than a mesh may have.", where());
    mesh.tags.push_back(static_cast<std::int32_t>(tag));

    std::swap(mesh.points, points_);
    const std::size_t last = mesh.elements() - 1;
    const double measure = mesh.measure(last);
    const bool flat = !std::isnormal(measure) || measure <= 1e-10 * std::pow(mesh.mean_edge(last), mesh.corners - 1);
    std::swap(mesh.points, points_);
    if (flat) {
        throw InputError("{} is flat: it has no {}. Remove it, or mesh again.", where(), mesh.measure_name());
    }
    ++added_;
}

Mesh MeshBuilder::finish() {
    if (added_ == 0) throw InputError("{} holds no lines, triangles or tetrahedra.", file_.string());
    Mesh mesh = std::move(
        *std::find_if(by_corners_.rbegin(), by_corners_.rend(), [](const Mesh& kind) { return kind.elements() > 0; }));
    mesh.points = std::move(points_);
    const Mesh& labels = by_corners_[3];
    for (std::size_t e = 0; mesh.corners == 4 && e < labels.elements(); ++e) {
        std::ranges::copy(labels.element(e), std::back_inserter(mesh.surfaces[labels.tags[e]].triangles));
    }
    return mesh;
}

std::optional<fs::path> companion(const fs::path& file, std::string_view extension) {
    if (has_extension(file, {extension})) return file;
    std::string capitals(extension);
    std::ranges::transform(capitals, capitals.begin(), [](unsigned char c) { return std::toupper(c); });
    for (const std::string& spelling : {std::string(extension), capitals}) {
        if (const fs::path other = fs::path(file).replace_extension(spelling); fs::exists(other)) return other;
    }
    return std::nullopt;
}

fs::path required_companion(const fs::path& file, std::string_view extension) {
    if (const auto other = companion(file, extension)) return *other;
    throw InputError("{} needs {} beside it.", file.string(),
                     fs::path(file).replace_extension(extension).filename().string());
}

Vec3 read_point(Scanner& scanner) {
    return {{scanner.number("an x coordinate"), scanner.number("a y coordinate"), scanner.number("a z coordinate")}};
}

void read_directions(Scanner& scanner, std::int64_t vectors, Mesh& mesh) {
    const std::string numbers = fmt::format("{} numbers", 3 * vectors);
    scanner.last_rows(mesh.elements(), "elements' fibers", [&](std::size_t) {
        for (int vector = 0; vector < vectors; ++vector) {
            Mesh::Direction direction{};
            for (float& component : direction) {
                const double value = scanner.number(numbers);
                if (std::abs(value) > 1e18) scanner.fail("{} is too large for a direction.", value);
                component = static_cast<float>(value);
            }
            if (vector < 2) (vector == 0 ? mesh.fibers : mesh.sheets).push_back(direction);
        }
        scanner.end_row(numbers);
    });
}

}  // namespace meshes
}  // namespace vivace
