// openCARP's text files: .pts in micrometers, .elem, the optional .lon, and .vtx. Indices count from 0.

#include "vivace/core/text.hpp"
#include "vivace/io/meshes/formats.hpp"

namespace vivace {
namespace {

std::size_t leading_count(Scanner& scanner, std::string_view things) {
    const std::size_t count = scanner.flowing().count(things);
    scanner.end_row(fmt::format("the number of {}", things));
    return count;
}

std::vector<Vec3> read_points(const std::filesystem::path& file) {
    Scanner scanner(file);
    std::vector<Vec3> points;
    scanner.last_rows(leading_count(scanner, "nodes"), "nodes", [&](std::size_t) {
        points.push_back(meshes::read_point(scanner));
        scanner.end_row("three coordinates");
    });
    return points;
}

std::size_t corners_of(Scanner& scanner) {
    const std::string_view type = scanner.word("an element type");
    for (const auto& [name, corners] : {std::pair{"Tt", 4}, {"Tr", 3}, {"Ln", 2}}) {
        if (equal_ignoring_case(type, name)) return corners;
    }
    for (const auto& [name, shape] :
         {std::pair{"Qd", "quadrilaterals"}, {"Py", "pyramids"}, {"Pr", "prisms"}, {"Hx", "hexahedra"}}) {
        if (equal_ignoring_case(type, name))
            scanner.fail("{} ({}) are not supported; split them into tetrahedra or triangles.", shape, name);
    }
    scanner.fail("expected an element type (Tt, Tr or Ln), but found \"{}\".", excerpt(type));
}

Mesh read_elements(const std::filesystem::path& file, std::vector<Vec3> points) {
    Scanner scanner(file);
    meshes::MeshBuilder builder(file, std::move(points));
    std::vector<std::int64_t> nodes;
    scanner.last_rows(leading_count(scanner, "elements"), "elements", [&](std::size_t e) {
        const std::size_t corners = corners_of(scanner);
        if (e > 0 && corners != nodes.size())
            scanner.fail("this element is of another type than the first; a mesh may have only one.");
        nodes.resize(corners);
        for (std::int64_t& node : nodes) node = scanner.integer("a node's index");
        builder.add(nodes, scanner.at_row_end() ? 0 : scanner.integer("a tag"), scanner.line());
        scanner.end_row("an element's nodes and its tag");
    });
    return builder.finish();
}

}  // namespace

MeshFile meshes::read_opencarp(const std::filesystem::path& file) {
    MeshFile result{{}, "openCARP", "um", {required_companion(file, ".pts"), required_companion(file, ".elem")}, {}};
    result.mesh = read_elements(result.files[1], read_points(result.files[0]));
    if (const auto fibers = companion(file, ".lon")) {
        Scanner scanner(result.files.emplace_back(*fibers));
        const std::int64_t vectors = scanner.flowing().integer("1 or 2, the vectors for each element");
        if (vectors != 1 && vectors != 2)
            scanner.fail("expected 1 or 2, the vectors for each element, but found {}.", vectors);
        scanner.end_row("1 or 2, the vectors for each element,");
        read_directions(scanner, vectors, result.mesh);
    }
    return result;
}

std::vector<std::int32_t> read_node_set(const std::filesystem::path& file, std::size_t nodes) {
    Scanner scanner(file);
    const std::size_t count = leading_count(scanner, "nodes");
    const std::string domain = lowercase(scanner.flowing().word("\"intra\" or \"extra\""));
    if (domain != "intra" && domain != "extra")
        scanner.fail("expected \"intra\" or \"extra\", but found \"{}\".", excerpt(domain));
    std::vector<std::int32_t> set;
    scanner.last_rows(count, "nodes", [&](std::size_t) {
        const std::int64_t node = scanner.integer("a node's index");
        if (node < 0 || node >= static_cast<std::int64_t>(nodes))
            scanner.fail("there is no node {}; the mesh's run from 0 to {}.", node, nodes - 1);
        scanner.end_row("a node's index");
        set.push_back(static_cast<std::int32_t>(node));
    });
    return set;
}

}  // namespace vivace
