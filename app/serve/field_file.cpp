#include "field_file.hpp"

#include <algorithm>
#include <numeric>

#include "vivace/core/error.hpp"
#include "vivace/io/hdf5/hdf5.hpp"

namespace vivace::app::serve {
namespace {

void require_sound(bool sound) {
    if (!sound) throw InputError("these fields cannot be read: the file is damaged, or Vivace did not write it.");
}

std::string array_of(const FieldInfo& field) {
    return (field.on == FieldInfo::On::cells ? "VTKHDF/CellData/" : "VTKHDF/PointData/") + field.name;
}

std::vector<Vec3> as_points(const std::vector<double>& numbers) {
    require_sound(std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); }));
    std::vector<Vec3> points(numbers.size() / 3);
    for (std::size_t i = 0; i < points.size(); ++i) std::copy_n(&numbers[3 * i], 3, points[i].begin());
    return points;
}

}  // namespace

FieldFile::FieldFile(std::filesystem::path file) : path_(std::move(file)) {
    const hdf5::File stored(path_);
    kind_ = stored.has("VTKHDF/Vertices")       ? Kind::particles
            : stored.has("VTKHDF/Connectivity") ? Kind::mesh
                                                : Kind::image;
    has_steps_ = stored.has("VTKHDF/Steps");
    if (has_steps_) times_ = stored.read<double>("VTKHDF/Steps/Values");
    require_sound(!times_.empty());
    const std::size_t axes = kind_ != Kind::image ? 1 : (image().cells[2] > 0 ? 3 : 2) + (has_steps_ ? 1 : 0);
    for (const auto on : {FieldInfo::On::cells, FieldInfo::On::points}) {
        const char* group = on == FieldInfo::On::cells ? "VTKHDF/CellData" : "VTKHDF/PointData";
        if (!stored.has(group)) continue;
        for (const std::string& name : stored.names_in(group)) {
            FieldInfo field{name, "", on};
            field.unit = stored.attached_text(array_of(field), "units");
            if (stored.shape(array_of(field)).size() == axes) fields_.push_back(std::move(field));
        }
    }
}

const FieldInfo& FieldFile::field(const std::string& name) const {
    const auto found = std::ranges::find(fields_, name, &FieldInfo::name);
    if (found == fields_.end()) throw InputError("there is no field \"{}\".", name);
    return *found;
}

Mesh FieldFile::mesh() const {
    const hdf5::File stored(path_);
    Mesh mesh;
    mesh.points = as_points(stored.read<double>("VTKHDF/Points"));
    mesh.connectivity = stored.read<std::int32_t>("VTKHDF/Connectivity");
    mesh.tags = stored.read<std::int32_t>("VTKHDF/CellData/tag");
    mesh.corners = stored.read<std::int32_t>("VTKHDF/Offsets", 1, 1)[0];
    const auto is_node = [&](std::int32_t node) { return node >= 0 && node < std::ssize(mesh.points); };
    require_sound(mesh.corners >= 2 && mesh.corners <= 4 && mesh.elements() > 0 &&
                  mesh.connectivity.size() == mesh.corners * mesh.elements() &&
                  std::ranges::all_of(mesh.connectivity, is_node));
    return mesh;
}

ImageGrid FieldFile::image() const {
    const hdf5::File stored(path_);
    const auto extent = stored.attached_numbers("VTKHDF", "WholeExtent");
    const auto origin = as_points(stored.attached_numbers("VTKHDF", "Origin"));
    const auto spacing = stored.attached_numbers("VTKHDF", "Spacing");
    require_sound(extent.size() == 6 && origin.size() == 1 && spacing.size() == 3 && spacing[0] > 0);
    require_sound(extent[1] >= 1 && extent[3] >= 1 && extent[5] >= 0 && std::ranges::max(extent) < 0x1p31);
    return {{std::size_t(extent[1]), std::size_t(extent[3]), std::size_t(extent[5])}, origin[0], spacing[0]};
}

template <class T> std::vector<T> FieldFile::of_particles(const std::string& array, std::size_t step) const {
    const hdf5::File stored(path_);
    const auto counts = stored.read<std::size_t>("VTKHDF/NumberOfPoints", 0, step + 1);
    return stored.rows<T>(array, std::reduce(counts.begin(), counts.end() - 1), counts.back());
}

std::vector<Vec3> FieldFile::particles(std::size_t step) const {
    return as_points(of_particles<double>("VTKHDF/Points", step));
}

std::vector<float> FieldFile::values(const FieldInfo& field, std::size_t step) const {
    if (step >= times_.size()) throw InputError("there is no step {}.", step);
    const std::string array = array_of(field);
    if (kind_ == Kind::particles) return of_particles<float>(array, step);
    const hdf5::File stored(path_);
    if (!has_steps_ || field.name == "tag") return stored.read<float>(array);
    const std::size_t stride = stored.shape(array)[0] / times_.size();
    return stored.rows<float>(array, step * stride, stride);
}

}  // namespace vivace::app::serve
