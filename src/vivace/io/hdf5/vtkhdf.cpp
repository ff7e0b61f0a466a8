#include "vivace/io/hdf5/vtkhdf.hpp"

#include <limits>

#include "vivace/io/hdf5/hdf5.hpp"

namespace vivace {
namespace {

using Integers = std::vector<std::int64_t>;

std::string group_of(const FieldInfo& field) { return field.on == FieldInfo::On::cells ? "CellData" : "PointData"; }

/// Where each step's values start. Without this, VTK shows the first step for ever.
void write_offsets(hdf5::File& file, const std::string& group, const std::string& name, std::size_t steps,
                   std::size_t stride) {
    if (steps < 2) return;
    Integers offsets(steps);
    for (std::size_t step = 0; step < steps; ++step) offsets[step] = static_cast<std::int64_t>(step * stride);
    file.write("VTKHDF/Steps/" + group + "Offsets/" + name, offsets);
}

void begin(hdf5::File& file, const std::string& type) {
    file.add_group("VTKHDF");
    file.attach("VTKHDF", "Version", Integers{2, 0});
    file.attach("VTKHDF", "Type", type);
}

void write_mesh(hdf5::File& file, const Mesh& mesh) {
    const std::size_t cells = mesh.elements();
    begin(file, "UnstructuredGrid");
    file.write("VTKHDF/NumberOfPoints", Integers{std::ssize(mesh.points)});
    file.write("VTKHDF/NumberOfCells", Integers{std::ssize(mesh.tags)});
    file.write("VTKHDF/NumberOfConnectivityIds", Integers{std::ssize(mesh.connectivity)});
    file.write("VTKHDF/Points", mesh.points.front().data(), {mesh.points.size(), 3});
    const std::uint8_t type = mesh.corners == 4 ? 10 : mesh.corners == 3 ? 5 : 3;
    file.write("VTKHDF/Types", std::vector(cells, type));
    file.write("VTKHDF/Connectivity", mesh.connectivity);
    std::vector<std::int32_t> offsets(cells + 1);  // of the connectivity's type, or VTK converts both
    for (std::size_t cell = 0; cell <= cells; ++cell) offsets[cell] = static_cast<std::int32_t>(cell * mesh.corners);
    file.write("VTKHDF/Offsets", offsets);

    file.write("VTKHDF/CellData/tag", mesh.tags);
    if (!mesh.fibers.empty()) file.write("VTKHDF/CellData/fiber", mesh.fibers.front().data(), {cells, 3});
}

void write_geometry(hdf5::File& file, const StoredMesh& /*mesh*/, std::size_t steps) {
    if (steps < 2) return;
    for (const std::string name : {"tag", "fiber"}) {
        if (file.has("VTKHDF/CellData/" + name)) write_offsets(file, "CellData", name, steps, 0);
    }
    const Integers zeros(steps, 0);  // every step shares the one mesh
    file.write("VTKHDF/Steps/NumberOfParts", Integers(steps, 1));
    file.write("VTKHDF/Steps/PartOffsets", zeros);
    file.write("VTKHDF/Steps/PointOffsets", zeros);
    file.write("VTKHDF/Steps/CellOffsets", zeros.data(), {steps, 1});
    file.write("VTKHDF/Steps/ConnectivityIdOffsets", zeros.data(), {steps, 1});
}

void write_geometry(hdf5::File& file, const ImageGrid& image, std::size_t /*steps*/) {
    Integers extent;
    for (const std::size_t cells : image.cells) extent.insert(extent.end(), {0, static_cast<std::int64_t>(cells)});
    begin(file, "ImageData");
    file.attach("VTKHDF", "WholeExtent", extent);
    file.attach("VTKHDF", "Origin", std::vector(image.origin.begin(), image.origin.end()));
    file.attach("VTKHDF", "Spacing", std::vector(3, image.spacing));
    file.attach("VTKHDF", "Direction", std::vector<double>{1, 0, 0, 0, 1, 0, 0, 0, 1});
}

using Fetch = std::function<BoxReader(std::size_t step)>;

std::vector<float> values_in(const BoxReader& read, const Box& box) {
    return read ? read(box) : std::vector(box.size(), std::numeric_limits<float>::quiet_NaN());
}

// Steps follow each other along an array's first axis.

void write_steps(hdf5::File& file, const std::string& name, const StoredMesh& /*mesh*/, const FieldInfo& field,
                 std::size_t steps, const Fetch& fetch) {
    const auto rows =
        file.read<std::size_t>(field.on == FieldInfo::On::cells ? "VTKHDF/NumberOfCells" : "VTKHDF/NumberOfPoints")
            .at(0);
    file.add_array(name, NumberType::of<float>(), {rows * steps});
    for (std::size_t step = 0; step < steps; ++step) {
        const BoxReader read = fetch(step);
        for (const Box& run : runs_of(rows))
            file.write_part(name, NumberType::of<float>(), values_in(read, run).data(), step * rows + run.first[0],
                            run.size());
    }
    write_offsets(file, group_of(field), field.name, steps, rows);
}

void write_steps(hdf5::File& file, const std::string& name, const ImageGrid& image, const FieldInfo& /*field*/,
                 std::size_t steps, const Fetch& fetch) {
    const auto shape_of = [&](std::size_t in_time, const Int3& in_space) {
        hdf5::Shape shape(steps > 1 ? 1 : 0, in_time);
        for (int axis = image.cells[2] > 0 ? 2 : 1; axis >= 0; --axis) shape.push_back(in_space[axis]);
        return shape;
    };
    Box whole;
    for (int axis = 0; axis < 3; ++axis) whole.end[axis] = std::max(static_cast<int>(image.cells[axis]), 1);
    file.add_array(name, NumberType::of<float>(), shape_of(steps, whole.end));
    for (std::size_t step = 0; step < steps; ++step) {
        const BoxReader read = fetch(step);
        for (const Box& slab : slabs_of(whole)) {
            file.write_block(name, NumberType::of<float>(), values_in(read, slab).data(), shape_of(step, slab.first),
                             shape_of(1, {slab.length(0), slab.length(1), slab.length(2)}));
        }
    }
}

}  // namespace

void write_vtkhdf(const std::filesystem::path& path, const Geometry& geometry, const std::vector<double>& times,
                  const std::vector<FieldInfo>& fields,
                  const std::function<BoxReader(std::size_t, std::size_t)>& fetch) {
    const std::size_t steps = times.size();
    const auto fill = [&](hdf5::File& file) {
        std::visit([&](const auto& grid) { write_geometry(file, grid, steps); }, geometry);
        if (steps > 1) {
            file.write("VTKHDF/Steps/Values", times);
            file.attach("VTKHDF/Steps", "NSteps", NumberType::of<std::int64_t>(), &steps, {});
        }
        for (std::size_t index = 0; index < fields.size(); ++index) {
            const FieldInfo& field = fields[index];
            const std::string name = "VTKHDF/" + group_of(field) + "/" + field.name;
            const Fetch of_field = [&](std::size_t step) { return fetch(step, index); };
            std::visit([&](const auto& grid) { write_steps(file, name, grid, field, steps, of_field); }, geometry);
            file.attach(name, "units", field.unit);
        }
    };
    const auto* mesh = std::get_if<StoredMesh>(&geometry);
    hdf5::File::create(path, fill, mesh != nullptr ? mesh->file : std::filesystem::path());
}

void write_vtkhdf(const std::filesystem::path& path, const Mesh& mesh, const std::vector<Field>& fields) {
    hdf5::File::create(path, [&](hdf5::File& file) {
        write_mesh(file, mesh);
        for (const Field& field : fields) {
            const std::string name = "VTKHDF/" + group_of(field) + "/" + field.name;
            file.write(name, field.values);
            file.attach(name, "units", field.unit);
        }
    });
}

void StoredMesh::for_elements(const std::function<void(const Box&, std::span<const std::int32_t>)>& visit) const {
    const hdf5::File stored(file);
    const std::size_t elements = stored.size("VTKHDF/Types");
    const std::size_t corners = stored.size("VTKHDF/Connectivity") / elements;
    for (const Box& run : runs_of(elements))
        visit(run, stored.read<std::int32_t>("VTKHDF/Connectivity", corners * run.first[0], corners * run.size()));
}

}  // namespace vivace
