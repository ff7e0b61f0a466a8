#include "vivace/io/hdf5/vtkhdf.hpp"

#include <limits>
#include <memory>

#include "vivace/io/hdf5/hdf5.hpp"

namespace vivace {
namespace {

using Integers = std::vector<std::int64_t>;

/// Of the pieces in which a field is copied: enough numbers to keep all threads busy.
constexpr std::size_t piece = 1 << 23;

std::string group_of(const FieldInfo& field) { return field.on == FieldInfo::On::cells ? "CellData" : "PointData"; }

std::string array_of(const FieldInfo& field) { return "VTKHDF/" + group_of(field) + "/" + field.name; }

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

/// In the order of an image's array: time if there are steps, z if there is depth, y and x.
hdf5::Shape along_axes(bool has_steps, std::size_t in_time, bool has_depth, const Int3& in_space) {
    hdf5::Shape shape(has_steps ? 1 : 0, in_time);
    for (int axis = has_depth ? 2 : 1; axis >= 0; --axis) shape.push_back(in_space[axis]);
    return shape;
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
        for (const Box& run : runs_of(rows, piece)) file.append(name, values_in(read, run).data(), run.size());
    }
    write_offsets(file, group_of(field), field.name, steps, rows);
}

void write_steps(hdf5::File& file, const std::string& name, const ImageGrid& image, const FieldInfo& /*field*/,
                 std::size_t steps, const Fetch& fetch) {
    Box whole;
    for (int axis = 0; axis < 3; ++axis) whole.end[axis] = std::max(static_cast<int>(image.cells[axis]), 1);
    file.add_array(name, NumberType::of<float>(), along_axes(steps > 1, steps, image.cells[2] > 0, whole.end));
    for (std::size_t step = 0; step < steps; ++step) {
        const BoxReader read = fetch(step);
        for (const Box& slab : slabs_of(whole, piece)) file.append(name, values_in(read, slab).data(), slab.size());
    }
}

}  // namespace

void write_vtkhdf(const std::filesystem::path& path, const Geometry& geometry, const std::vector<double>& times,
                  const std::vector<FieldInfo>& fields, const std::function<BoxReader(std::size_t, std::size_t)>& fetch,
                  Device device) {
    const std::size_t steps = times.size();
    const auto fill = [&](hdf5::File& file) {
        std::visit([&](const auto& grid) { write_geometry(file, grid, steps); }, geometry);
        if (steps > 1) {
            file.write("VTKHDF/Steps/Values", times);
            file.attach("VTKHDF/Steps", "NSteps", NumberType::of<std::int64_t>(), &steps, {});
        }
        for (std::size_t index = 0; index < fields.size(); ++index) {
            const FieldInfo& field = fields[index];
            const std::string name = array_of(field);
            const Fetch of_field = [&](std::size_t step) { return fetch(step, index); };
            std::visit([&](const auto& grid) { write_steps(file, name, grid, field, steps, of_field); }, geometry);
            file.attach(name, "units", field.unit);
        }
    };
    const auto* mesh = std::get_if<StoredMesh>(&geometry);
    hdf5::File::create(path, fill, device, mesh != nullptr ? mesh->file : std::filesystem::path());
}

void write_vtkhdf(const std::filesystem::path& path, const Mesh& mesh, const std::vector<Field>& fields,
                  Device device) {
    const auto fill = [&](hdf5::File& file) {
        write_mesh(file, mesh);
        for (const Field& field : fields) {
            const std::string name = array_of(field);
            file.write(name, field.values);
            file.attach(name, "units", field.unit);
        }
    };
    hdf5::File::create(path, fill, device);
}

bool begins_with_steps(const std::filesystem::path& path, std::span<const double> times) {
    if (!exists(path)) return false;
    const hdf5::File file(path);
    if (!file.has("VTKHDF/Steps")) return times.size() <= 1;
    return std::ranges::mismatch(times, file.read<double>("VTKHDF/Steps/Values")).in1 == times.end();
}

BoxReader step_reader(const std::filesystem::path& path, std::size_t step, const FieldInfo& field, Device device) {
    const auto file = std::make_shared<const hdf5::File>(path, device);
    const std::string name = array_of(field);
    if (!file->has(name)) return nullptr;
    const bool has_steps = file->has("VTKHDF/Steps");
    const hdf5::Shape shape = file->shape(name);
    if (shape.size() == 1) {
        const std::size_t first = has_steps ? step * (shape[0] / file->size("VTKHDF/Steps/Values")) : 0;
        return [=](const Box& run) { return file->read<float>(name, first + run.first[0], run.size()); };
    }
    const bool has_depth = shape.size() > (has_steps ? 3U : 2U);
    return [=](const Box& box) {
        std::vector<float> values(box.size());
        file->read_block(name, NumberType::of<float>(), values.data(),
                         along_axes(has_steps, step, has_depth, box.first),
                         along_axes(has_steps, 1, has_depth, {box.length(0), box.length(1), box.length(2)}));
        return values;
    };
}

void StoredMesh::for_elements(const std::function<void(const Box&, std::span<const std::int32_t>)>& visit) const {
    const hdf5::File stored(file);
    const std::size_t elements = stored.size("VTKHDF/Types");
    const std::size_t corners = stored.size("VTKHDF/Connectivity") / elements;
    for (const Box& run : runs_of(elements))
        visit(run, stored.read<std::int32_t>("VTKHDF/Connectivity", corners * run.first[0], corners * run.size()));
}

}  // namespace vivace
