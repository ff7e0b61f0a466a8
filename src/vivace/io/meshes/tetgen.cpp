// TetGen's .node and .ele, with Chaste's fibers (.ortho or .axi) if they lie beside them.

#include "vivace/io/meshes/formats.hpp"

namespace vivace::meshes {

MeshFile read_tetgen(const std::filesystem::path& file) {
    MeshFile result{{}, "TetGen", "", {required_companion(file, ".node"), required_companion(file, ".ele")}, {}};

    Scanner nodes(result.files[0]);
    const std::size_t count = nodes.flowing().count("nodes");
    if (const auto dimension = nodes.integer("the dimension"); dimension != 3)
        nodes.fail("the dimension must be 3, not {}.", dimension);
    std::vector<Vec3> points;
    std::int64_t first = 0;  // the first node's number says whether they count from 0 or from 1
    nodes.last_rows(count, "nodes", [&](std::size_t) {
        const std::int64_t id = nodes.integer("a node's number");
        if (points.empty()) first = id;
        if (id != first + std::ssize(points))
            nodes.fail("expected node {}, but found node {}.", first + std::ssize(points), id);
        points.push_back(read_point(nodes));
    });

    Scanner elements(result.files[1]);
    MeshBuilder builder(result.files[1], std::move(points));
    const std::size_t element_count = elements.flowing().count("elements");
    const std::int64_t size = elements.integer("the nodes of an element");
    if (size != 3 && size != 4 && size != 10) elements.fail("an element must have 3, 4 or 10 nodes, not {}.", size);
    const bool tagged = !elements.at_row_end() && elements.integer("the number of attributes") > 0;
    std::vector<std::int64_t> corners(size);
    elements.last_rows(element_count, "elements", [&](std::size_t) {
        elements.integer("an element's number");
        for (std::int64_t& node : corners) node = elements.integer("a node's number");
        builder.add(std::span(corners).first(std::min<std::size_t>(size, 4)), tagged ? elements.integer("a region") : 0,
                    elements.line(), first);
    });
    result.mesh = builder.finish();

    for (const auto& [extension, vectors] : {std::pair{".ortho", 3}, {".axi", 1}}) {
        const auto fibers = companion(file, extension);
        if (!fibers) continue;
        Scanner scanner(result.files.emplace_back(*fibers));
        if (const std::size_t rows = scanner.flowing().count("elements"); rows != element_count) {
            scanner.fail("these are the fibers of {} elements, but the mesh has {}.", rows, element_count);
        }
        read_directions(scanner, vectors, result.mesh);
        break;
    }
    return result;
}

}  // namespace vivace::meshes
