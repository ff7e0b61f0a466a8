#include "vivace/io/vtkhdf.hpp"

#include <limits>

#include "vivace/core/error.hpp"
#include "vivace/io/hdf5.hpp"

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

void write_geometry(hdf5::File& file, const Mesh* mesh, std::size_t steps) {
    const std::size_t cells = mesh->elements();
    file.attach("VTKHDF", "Type", "UnstructuredGrid");
    file.write("VTKHDF/NumberOfPoints", Integers{std::ssize(mesh->points)});
    file.write("VTKHDF/NumberOfCells", Integers{std::ssize(mesh->tags)});
    file.write("VTKHDF/NumberOfConnectivityIds", Integers{std::ssize(mesh->connectivity)});
    file.write("VTKHDF/Points", mesh->points.front().data(), {mesh->points.size(), 3});
    const std::uint8_t type = mesh->corners == 4 ? 10 : mesh->corners == 3 ? 5 : 3;
    file.write("VTKHDF/Types", std::vector(cells, type));
    file.write("VTKHDF/Connectivity", mesh->connectivity);
    std::vector<std::int32_t> offsets(cells + 1);  // of the connectivity's type, or VTK converts both
    for (std::size_t cell = 0; cell <= cells; ++cell) offsets[cell] = static_cast<std::int32_t>(cell * mesh->corners);
    file.write("VTKHDF/Offsets", offsets);

    file.write("VTKHDF/CellData/tag", mesh->tags);
    write_offsets(file, "CellData", "tag", steps, 0);
    if (!mesh->fibers.empty()) {
        file.write("VTKHDF/CellData/fiber", mesh->fibers.front().data(), {cells, 3});
        write_offsets(file, "CellData", "fiber", steps, 0);
    }
    if (steps < 2) return;
    const Integers zeros(steps, 0);  // every step shares the one mesh
    file.write("VTKHDF/Steps/NumberOfParts", Integers(steps, 1));
    file.write("VTKHDF/Steps/PartOffsets", zeros);
    file.write("VTKHDF/Steps/PointOffsets", zeros);
    file.write("VTKHDF/Steps/CellOffsets", zeros.data(), {steps, 1});
    file.write("VTKHDF/Steps/ConnectivityIdOffsets", zeros.data(), {steps, 1});
}

void write_geometry(hdf5::File& file, const Image& image, std::size_t /*steps*/) {
    Integers extent;
    for (const std::size_t cells : image.cells) extent.insert(extent.end(), {0, static_cast<std::int64_t>(cells)});
    file.attach("VTKHDF", "Type", "ImageData");
    file.attach("VTKHDF", "WholeExtent", extent);
    file.attach("VTKHDF", "Origin", std::vector(image.origin.begin(), image.origin.end()));
    file.attach("VTKHDF", "Spacing", std::vector(3, image.spacing));
    file.attach("VTKHDF", "Direction", std::vector<double>{1, 0, 0, 0, 1, 0, 0, 0, 1});
}

using Fetch = std::function<BoxReader(std::size_t step)>;

std::vector<float> values_in(const BoxReader& read, const Box& box, std::size_t count) {
    return read ? read(box) : std::vector(count, std::numeric_limits<float>::quiet_NaN());
}

// Steps follow each other along an array's first axis.

void write_steps(hdf5::File& file, const std::string& name, const Mesh* mesh, const FieldInfo& field, std::size_t steps,
                 const Fetch& fetch) {
    const std::size_t rows = field.on == FieldInfo::On::cells ? mesh->elements() : mesh->points.size();
    hdf5::Shape shape{rows * steps};
    if (field.components > 1) shape.push_back(field.components);
    file.add_array(name, NumberType::of<float>(), shape);
    for (std::size_t step = 0; step < steps; ++step) {
        const std::vector<float> values = values_in(fetch(step), {}, rows * field.components);
        if (values.size() != rows * field.components) throw SystemError("{} does not fit the mesh.", field.name);
        file.write_part(name, NumberType::of<float>(), values.data(), step * rows, rows);
    }
    write_offsets(file, group_of(field), field.name, steps, rows);
}

void write_steps(hdf5::File& file, const std::string& name, const Image& image, const FieldInfo& /*field*/,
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
            file.write_block(name, NumberType::of<float>(), values_in(read, slab, slab.size()).data(),
                             shape_of(step, slab.first), shape_of(1, {slab.length(0), slab.length(1), slab.length(2)}));
        }
    }
}

}  // namespace

void write_vtkhdf(const std::filesystem::path& path, const Geometry& geometry, const std::vector<double>& times,
                  const std::vector<FieldInfo>& fields,
                  const std::function<BoxReader(std::size_t, std::size_t)>& fetch) {
    const std::size_t steps = times.size();
    hdf5::File::create(path, [&](hdf5::File& file) {
        file.add_group("VTKHDF");
        file.attach("VTKHDF", "Version", Integers{2, 0});
        if (steps > 1) {
            file.write("VTKHDF/Steps/Values", times);
            file.attach("VTKHDF/Steps", "NSteps", NumberType::of<std::int64_t>(), &steps, {});
        }
        std::visit([&](const auto& grid) { write_geometry(file, grid, steps); }, geometry);
        for (std::size_t index = 0; index < fields.size(); ++index) {
            const FieldInfo& field = fields[index];
            const std::string name = "VTKHDF/" + group_of(field) + "/" + field.name;
            const Fetch of_field = [&](std::size_t step) { return fetch(step, index); };
            std::visit([&](const auto& grid) { write_steps(file, name, grid, field, steps, of_field); }, geometry);
            file.attach(name, "units", field.unit);
        }
    });
}

void write_vtkhdf(const std::filesystem::path& file, const Mesh* mesh, const std::vector<Field>& fields) {
    write_vtkhdf(file, mesh, {0.0}, {fields.begin(), fields.end()}, [&](std::size_t, std::size_t field) {
        return [&, field](const Box&) { return fields[field].values; };
    });
}

}  // namespace vivace
