#include <fmt/format.h>

#include "fuzz/samples.hpp"
#include "vivace/numerics/random_stream.hpp"

namespace vivace::test {
namespace {

/// A row of numbers, as text or as bytes.
struct RowWriter {
    bool binary = false, big_endian = false;

    template <class... Numbers> std::string operator()(Numbers... numbers) const {
        if (binary) return (bytes_of(numbers, big_endian) + ...);
        return (fmt::format("{} ", numbers) + ...) + "\n";
    }
    template <class T> std::string all(const std::vector<T>& numbers) const {
        std::string text;
        for (const T number : numbers) text += (*this)(number);
        return text;
    }
};

/// The arrays of a VTK file.
struct FlatMesh {
    std::vector<double> points;
    std::vector<float> fibers;
    std::vector<std::int64_t> ends;

    explicit FlatMesh(const Mesh& mesh) {
        for (const Vec3& point : mesh.points) points.insert(points.end(), {point[0], point[1], point[2]});
        for (const Mesh::Direction& fiber : mesh.fibers) fibers.insert(fibers.end(), fiber.begin(), fiber.end());
        for (std::size_t e = 1; e <= mesh.elements(); ++e) ends.push_back(4 * e);
    }
};

std::string gmsh_2(const Mesh& mesh, bool binary) {
    const RowWriter row{binary};
    std::string text = fmt::format("$MeshFormat\n2.2 {:d} 8\n{}\n$EndMeshFormat\n", binary, binary ? row(1) : "");
    text += fmt::format("$PhysicalNames\n1\n2 9 \"base\"\n$EndPhysicalNames\n$Nodes\n{}\n", mesh.points.size());
    for (int node = 0; const Vec3& point : mesh.points) text += row(++node, point[0], point[1], point[2]);
    text += fmt::format("\n$EndNodes\n$Elements\n{}\n", mesh.elements() + 1);
    text += binary ? row(2, 1, 1, 1, 9, 1, 2, 3) : row(1, 2, 1, 9, 1, 2, 3);
    for (int e = 0; e < std::ssize(mesh.tags); ++e) {
        const auto at = mesh.element(e);
        text += binary ? row(4, 1, 1, e + 2) : fmt::format("{} 4 1 ", e + 2);
        text += row(mesh.tags[e], at[0] + 1, at[1] + 1, at[2] + 1, at[3] + 1);
    }
    return text + "\n$EndElements\n";
}

/// Each element is a volume of its own.
std::string gmsh_4(const Mesh& mesh, bool binary) {
    const RowWriter row{binary};
    const std::size_t nodes = mesh.points.size();
    const std::size_t elements = mesh.elements();
    std::string text = fmt::format("$MeshFormat\n4.1 {:d} 8\n{}\n$EndMeshFormat\n", binary, binary ? row(1) : "");
    text += "$Entities\n" + row(0UL, 0UL, 1UL, elements) + row(1, 0., 0., 0., 1., 1., 1., 2UL, 8, 9, 0UL);
    for (int volume = 0; const int tag : mesh.tags) text += row(++volume, 0., 0., 0., 1., 1., 1., 1UL, tag, 0UL);
    text += "\n$EndEntities\n$Nodes\n" + row(1UL, nodes, 1UL, nodes) + row(3, 1, 0, nodes);
    for (std::size_t node = 1; node <= nodes; ++node) text += row(node);
    for (const Vec3& point : mesh.points) text += row(point[0], point[1], point[2]);
    text += "\n$EndNodes\n$Elements\n" + row(elements + 1, elements + 1, 1UL, elements + 1);
    text += row(2, 1, 2, 1UL) + row(1UL, 1UL, 2UL, 3UL);
    for (int e = 0; e < std::ssize(mesh.tags); ++e) {
        const auto at = mesh.element(e);
        text += row(3, e + 1, 4, 1UL) + row(e + 2UL, at[0] + 1UL, at[1] + 1UL, at[2] + 1UL, at[3] + 1UL);
    }
    return text + "\n$EndElements\n";
}

std::string legacy_vtk(const Mesh& mesh, int version, bool binary) {
    const RowWriter row{binary, true};
    const FlatMesh flat(mesh);
    const std::size_t n = mesh.elements();
    std::string text =
        fmt::format("# vtk DataFile Version {}.1\nA strip\n{}\nDATASET UNSTRUCTURED_GRID\nPOINTS {} double\n{}\n",
                    version, binary ? "BINARY" : "ASCII", mesh.points.size(), row.all(flat.points));
    if (version == 5) {
        text += fmt::format("CELLS {} {}\nOFFSETS vtktypeint64\n{}{}\nCONNECTIVITY int\n{}", n + 1, 4 * n, row(0L),
                            row.all(flat.ends), row.all(mesh.connectivity));
    } else {
        text += fmt::format("CELLS {} {}\n", n, 5 * n);
        for (std::size_t e = 0; e < n; ++e) {
            const auto at = mesh.element(e);
            text += row(4, at[0], at[1], at[2], at[3]);
        }
    }
    text += fmt::format("\nCELL_TYPES {0}\n{1}\nCELL_DATA {0}\nSCALARS tag int 1\nLOOKUP_TABLE default\n{2}\n", n,
                        row.all(std::vector(n, 10)), row.all(mesh.tags));
    text += version == 5 ? fmt::format("FIELD data 1\nfiber 3 {} float\n", n) : "VECTORS fiber float\n";
    return text + row.all(flat.fibers) + "\n";
}

std::string base64(const std::string& bytes) {
    constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const auto byte = [&](std::size_t i) { return i < bytes.size() ? static_cast<unsigned char>(bytes[i]) : 0; };
    std::string text;
    for (std::size_t bit = 0; bit < 8 * bytes.size(); bit += 6)
        text += letters[(byte(bit / 8) << 8 | byte(bit / 8 + 1)) >> (10 - bit % 8) & 63];
    return text.append((4 - text.size() % 4) % 4, '=');
}

std::string vtu(const Mesh& mesh, std::string_view format, bool compressed, bool big_endian) {
    const RowWriter row{format != "ascii", big_endian};
    const FlatMesh flat(mesh);
    std::string appended;
    const auto array = [&](const char* name, const char* type, std::string data) {
        const std::size_t size = data.size();
        if (compressed) data = deflated(data);
        const std::string header = compressed ? row(1UL, size, size, data.size()) : row(size);
        const std::string content = format == "ascii" ? data : format == "binary" ? base64(header) + base64(data) : "";
        const std::size_t offset = appended.size();
        if (format == "appended") appended += header + data;
        return fmt::format("<DataArray Name='{}' type='{}' format='{}' offset='{}'>{}</DataArray>\n", name, type,
                           format, offset, content);
    };
    std::string text = fmt::format(
        "<VTKFile header_type='UInt64' byte_order='{}Endian' compressor='{}'><UnstructuredGrid>\n"
        "<Piece NumberOfPoints='{}' NumberOfCells='{}'>\n",
        big_endian ? "Big" : "Little", compressed ? "vtkZLibDataCompressor" : "", mesh.points.size(), mesh.elements());
    text += "<Points>" + array("Points", "Float64", row.all(flat.points)) + "</Points>\n";
    text += "<Cells>" + array("connectivity", "Int32", row.all(mesh.connectivity));
    text += array("offsets", "Int64", row.all(flat.ends));
    text += array("types", "UInt8", row.all(std::vector<std::uint8_t>(mesh.elements(), 10))) + "</Cells>\n";
    text += "<CellData>" + array("tag", "Int32", row.all(mesh.tags));
    text += array("fiber", "Float32", row.all(flat.fibers)) + "</CellData></Piece></UnstructuredGrid>\n";
    if (!appended.empty()) text += "<AppendedData encoding='raw'>_" + appended + "</AppendedData>";
    return text + "</VTKFile>\n";
}

std::string opencarp_or_tetgen(const Mesh& mesh, bool tetgen) {
    const RowWriter row;
    std::string text = tetgen ? row(mesh.points.size(), 3, 0, 0) : row(mesh.points.size());
    for (int node = 0; const Vec3& point : mesh.points)
        text += tetgen ? row(node++, point[0], point[1], point[2]) : row(point[0], point[1], point[2]);
    text += "\f" + (tetgen ? row(mesh.elements(), 4, 1) : row(mesh.elements()));
    for (std::size_t e = 0; e < mesh.elements(); ++e) {
        const auto at = mesh.element(e);
        text += (tetgen ? std::to_string(e) : "Tt") + " " + row(at[0], at[1], at[2], at[3], mesh.tags[e]);
    }
    text += "\f" + row(tetgen ? mesh.elements() : 1);
    for (const auto& [x, y, z] : mesh.fibers) text += row(x, y, z);
    return text;
}

}  // namespace

Mesh random_mesh(std::uint64_t seed, int elements) {
    RandomStream random(seed, 0);
    const auto eighths = [&] { return static_cast<float>(random() % 17) / 8 - 1; };
    Mesh mesh;
    mesh.corners = 4;
    for (int node = 0; node < elements + 3; ++node)
        mesh.points.push_back({{node - random.uniform(), 10 * random.uniform(), -random.uniform()}});
    for (int e = 0; e < elements; ++e) {
        mesh.connectivity.insert(mesh.connectivity.end(), {e, e + 2, e + 1, e + 3});
        mesh.tags.push_back(static_cast<int>(random() % 1000));
        mesh.fibers.push_back({eighths(), eighths(), eighths()});
    }
    return mesh;
}

std::string decorated_vtk(bool binary) {
    const RowWriter row{binary, true};
    const std::string strings = binary ? "\xC1"
                                         "a\xC0\x80\x40" +
                                             std::string(64, '\n')
                                       : "a\n\nb%20c\n";
    std::string text =
        fmt::format("# vtk DataFile Version 4.2\n\n{}\nDATASET UNSTRUCTURED_GRID\n", binary ? "BINARY" : "ASCII");
    text += "FIELD about 2\nNULL_ARRAY\nwho 1 3 string\n" + strings;
    text += "\nPOINTS 4 int\n" + row(0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1);
    text += "\nMETADATA\nCOMPONENT_NAMES\n\ny\n\nINFORMATION 0\n\nCELLS 1 5\n" + row(4, 0, 1, 2, 3);
    text += "\nCELL_TYPES 1\n" + row(71) + "\nPOINT_DATA 4\nTEXTURE_COORDINATES uv 1 int\n" + row(1, 2, 3, 4);
    text += std::string("\nLOOKUP_TABLE red 1\n") + (binary ? "\xFF\n\n\xFF" : "1 0 0 1");
    text += std::string("\nCELL_DATA 1\nCOLOR_SCALARS tag 1\n") + (binary ? "\7" : "0.027451");
    return text + "\nFIELD more 2\nflags 9 1 bit\n" + (binary ? "\xFF\x80" : "1 1 1 1 1 1 1 1 1") +
           "\nwall%20depth 1 1 int\n" + row(3);
}

std::vector<MeshSample> mesh_samples(const Mesh& mesh) {
    std::vector<MeshSample> samples{{"opencarp", opencarp_or_tetgen(mesh, false), true},
                                    {"tetgen", opencarp_or_tetgen(mesh, true), true},
                                    {"vtu", vtu(mesh, "ascii", false, false), true}};
    for (const bool binary : {false, true}) {
        samples.insert(samples.end(), {{"gmsh", gmsh_2(mesh, binary), false},
                                       {"gmsh", gmsh_4(mesh, binary), false},
                                       {"vtk", legacy_vtk(mesh, 4, binary), true},
                                       {"vtk", legacy_vtk(mesh, 5, binary), true}});
    }
    for (const bool compressed : {false, true}) {
        samples.insert(samples.end(), {{"vtu", vtu(mesh, "binary", compressed, !compressed), true},
                                       {"vtu", vtu(mesh, "appended", compressed, compressed), true}});
    }
    return samples;
}

}  // namespace vivace::test
