#include "vivace/models/cardiac/setup/load_mesh.hpp"

#include "vivace/core/text.hpp"
#include "vivace/models/cardiac/mesh/generate.hpp"
#include "vivace/models/cardiac/mesh/heart.hpp"

namespace vivace::cardiac {
namespace {

Mesh generate_mesh(const MeshKeys& keys, const Context& context) {
    const Log::Stage stage(context.log, "making the mesh");
    if (keys.heart) return generate_heart(*keys.heart, keys.spacing.value(), context.device);
    if (!keys.box) return generate_ventricle(keys.ventricle.value(), keys.spacing.value());
    Mesh box = generate_box(*keys.box, keys.spacing.value(), context.device);
    if (keys.fiber_turn) turn_fibers(box, keys.box->back(), *keys.fiber_turn, context.device);
    return box;
}

Mesh with_fibers_if_wanted(Mesh mesh, const MeshKeys& keys) {
    if (keys.fiber) mesh.fibers = mesh.sheets = {};
    return mesh;
}

MeshFile read_mesh_file(const MeshKeys& keys, const Context& context) {
    const std::filesystem::path& file = keys.file.value();
    std::error_code unreadable;  // which the reader will explain
    if (const auto bytes = std::filesystem::file_size(file, unreadable); !unreadable)
        require_memory(context, {.host = 3 * static_cast<double>(bytes)}, "reading " + file.string());
    const Log::Stage stage(context.log, "reading the mesh");
    return read_mesh(file, {.tags = keys.tag_array.value_or(""),
                            .fibers = keys.fiber_array.value_or(""),
                            .sheets = keys.sheet_array.value_or("")});
}

/// What a file says before its unit is settled.
struct MeshFileFacts {
    std::string format, unit;
    std::size_t elements;
    int corners;
    Bounds bounds;
};

LoadedMesh load_mesh_file(MeshKeys& keys, const MeshSizeCheck& check_size, const Context& context,
                          InputCache::Files& inputs, Problems& problems) {
    std::optional<MeshFile> file;
    const auto read = [&]() -> MeshFile& { return file ? *file : file.emplace(read_mesh_file(keys, context)); };
    const auto find_facts = [&] {
        const MeshFile& found = read();
        inputs.insert(inputs.end(), found.files.begin(), found.files.end());
        return MeshFileFacts{.format = found.format,
                             .unit = found.unit,
                             .elements = found.mesh.elements(),
                             .corners = found.mesh.corners,
                             .bounds = bounds_of(found.mesh.points)};
    };
    const auto facts = prepare_once(
        context,
        {values_of(keys.file), values_of(keys.tag_array), values_of(keys.fiber_array), values_of(keys.sheet_array)},
        find_facts, inputs);
    if (!keys.unit && facts->unit.empty()) {
        problems.add("mesh.unit",
                     "is missing. A {} file does not say its unit of length; this mesh is {} of them in size. Add unit "
                     "= \"mm\", \"cm\" or \"um\".",
                     facts->format, format_point(facts->bounds.high - facts->bounds.low));
    }
    check_size(static_cast<double>(facts->elements), facts->corners);
    problems.raise();
    keys.unit = keys.unit.value_or(facts->unit);

    const double millimeters = value_in({1, *keys.unit}, "mm").value();
    const auto scale = [&] {
        Mesh& mesh = read().mesh;
        for (Vec3& point : mesh.points) point = millimeters * point;
        return with_fibers_if_wanted(std::move(mesh), keys);
    };
    return {.mesh = prepare_once(context, {facts.id, millimeters, keys.fiber.has_value()}, scale),
            .is_from_opencarp = facts->format == "openCARP"};
}

}  // namespace

LoadedMesh load_mesh(MeshKeys& keys, const MeshSizeCheck& check_size, const Context& context, InputCache::Files& inputs,
                     Problems& problems) {
    if (keys.file) return load_mesh_file(keys, check_size, context, inputs, problems);
    check_size(generated_elements(keys), keys.box ? static_cast<int>(keys.box->size()) + 1 : 4);
    Json shape = values_of(keys);
    shape.erase("fiber");
    shape.erase("sheet");
    const auto generate = [&] { return with_fibers_if_wanted(generate_mesh(keys, context), keys); };
    return {.mesh = prepare_once(context, {shape, keys.fiber.has_value()}, generate)};
}

}  // namespace vivace::cardiac
