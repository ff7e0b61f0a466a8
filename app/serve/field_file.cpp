#include "field_file.hpp"

#include <hdf5.h>

#include <algorithm>
#include <numeric>

#include "vivace/core/error.hpp"

namespace vivace::app::serve {
namespace {

void require_sound(bool sound) {
    if (!sound) throw InputError("these fields cannot be read: the file is damaged, or Vivace did not write it.");
}

hid_t open_quietly(const std::filesystem::path& file) {
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    H5PLset_loading_state(0);  // a file must not choose a filter's library to load
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false, true);
    const hid_t id = H5Fopen(file.c_str(), H5F_ACC_RDONLY, access);
    H5Pclose(access);
    return id;
}

template <class T> hid_t hdf5_type() {
    if constexpr (std::is_same_v<T, float>) return H5T_NATIVE_FLOAT;
    return std::is_same_v<T, double> ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT32;
}

std::string array_of(const FieldInfo& field) {
    return (field.on == FieldInfo::On::cells ? "CellData/" : "PointData/") + field.name;
}

std::vector<Vec3> as_points(const std::vector<double>& numbers) {
    require_sound(std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); }));
    std::vector<Vec3> points(numbers.size() / 3);
    for (std::size_t i = 0; i < points.size(); ++i) std::copy_n(&numbers[3 * i], 3, points[i].begin());
    return points;
}

}  // namespace

FieldFile::Object::Object(std::int64_t id) : id_(id) { require_sound(id >= 0); }
FieldFile::Object::~Object() { H5Idec_ref(id_); }

bool FieldFile::has(const std::string& name) const { return H5Lexists(open("."), name.c_str(), H5P_DEFAULT) > 0; }

FieldFile::Object FieldFile::open(const std::string& name) const {
    const Object access(H5Pcreate(H5P_LINK_ACCESS));
    const auto refuse_other_file = [](const char*, const char*, const char*, const char*, unsigned*, hid_t, void*) {
        return -1;
    };
    H5Pset_elink_cb(access, refuse_other_file, nullptr);
    return Object(H5Oopen(file_, ("VTKHDF/" + name).c_str(), access));
}

std::vector<std::size_t> FieldFile::shape(const std::string& array) const {
    const Object data = open(array);
    const Object storage(H5Dget_create_plist(data));
    require_sound(H5Pget_layout(storage) != H5D_VIRTUAL && H5Pget_external_count(storage) == 0);
    const Object space(H5Dget_space(data));
    std::vector<hsize_t> sizes(std::max(H5Sget_simple_extent_ndims(space), 0));
    H5Sget_simple_extent_dims(space, sizes.data(), nullptr);
    hsize_t bytes = 0;
    H5Fget_filesize(file_, &bytes);
    require_sound(!sizes.empty() && std::reduce(sizes.begin(), sizes.end(), 1.0, std::multiplies<double>()) <= bytes);
    return {sizes.begin(), sizes.end()};
}

template <class T>
std::vector<T> FieldFile::rows(const std::string& array, std::size_t first, std::size_t count) const {
    const std::vector<std::size_t> whole = shape(array);
    std::vector<hsize_t> sizes(whole.begin(), whole.end()), start(whole.size());
    start[0] = first;
    if (count != SIZE_MAX) sizes[0] = count;
    require_sound(first <= whole[0] && sizes[0] <= whole[0] - first);
    std::vector<T> numbers(std::reduce(sizes.begin(), sizes.end(), hsize_t{1}, std::multiplies<>()));
    if (numbers.empty()) return numbers;
    const Object data = open(array);
    const Object source(H5Dget_space(data));
    const Object target(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
    H5Sselect_hyperslab(source, H5S_SELECT_SET, start.data(), nullptr, sizes.data(), nullptr);
    require_sound(H5Dread(data, hdf5_type<T>(), target, source, H5P_DEFAULT, numbers.data()) >= 0);
    return numbers;
}

template <class T> std::vector<T> FieldFile::attribute(const std::string& object, const char* name) const {
    const Object owner = open(object);
    if (H5Aexists(owner, name) <= 0) return {};
    const Object data(H5Aopen(owner, name, H5P_DEFAULT));
    const Object type(H5Aget_type(data));
    std::vector<T> items(H5Sget_simple_extent_npoints(Object(H5Aget_space(data))));
    if constexpr (std::is_same_v<T, char>) {
        require_sound(H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) == 0 && items.size() == 1);
        items.resize(H5Tget_size(type));
    }
    require_sound(H5Aread(data, std::is_same_v<T, char> ? hid_t{type} : hdf5_type<T>(), items.data()) >= 0);
    return items;
}

FieldFile::FieldFile(const std::filesystem::path& file) : file_(open_quietly(file)) {
    kind_ = has("Vertices") ? Kind::particles : has("Connectivity") ? Kind::mesh : Kind::image;
    if (has("Steps")) times_ = rows<double>("Steps/Values");
    require_sound(!times_.empty());
    for (const auto on : {FieldInfo::On::cells, FieldInfo::On::points}) {
        const char* group = on == FieldInfo::On::cells ? "CellData" : "PointData";
        if (!has(group)) continue;
        std::vector<std::string> names;
        const auto collect = [](hid_t, const char* name, const H5L_info_t*, void* list) {
            static_cast<std::vector<std::string>*>(list)->emplace_back(name);
            return 0;
        };
        H5Literate(open(group), H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &names);
        const std::size_t axes = kind_ != Kind::image ? 1 : (image().cells[2] > 0 ? 3 : 2) + (has("Steps") ? 1 : 0);
        for (const std::string& name : names) {
            FieldInfo field{name, "", on};
            const std::vector<char> unit = attribute<char>(array_of(field), "units");
            field.unit.assign(unit.begin(), unit.end());
            if (shape(array_of(field)).size() == axes) fields_.push_back(std::move(field));
        }
    }
}

const FieldInfo& FieldFile::field(const std::string& name) const {
    const auto found = std::ranges::find(fields_, name, &FieldInfo::name);
    if (found == fields_.end()) throw InputError("there is no field \"{}\".", name);
    return *found;
}

Mesh FieldFile::mesh() const {
    Mesh mesh;
    mesh.points = as_points(rows<double>("Points"));
    mesh.connectivity = rows<std::int32_t>("Connectivity");
    mesh.tags = rows<std::int32_t>("CellData/tag");
    mesh.corners = rows<std::int32_t>("Offsets", 1, 1).at(0);
    const auto is_node = [&](std::int32_t node) { return node >= 0 && node < std::ssize(mesh.points); };
    require_sound(mesh.corners >= 2 && mesh.corners <= 4 && mesh.elements() > 0 &&
                  mesh.connectivity.size() == mesh.corners * mesh.elements() &&
                  std::ranges::all_of(mesh.connectivity, is_node));
    return mesh;
}

Image FieldFile::image() const {
    const auto extent = attribute<std::int32_t>(".", "WholeExtent");
    const auto origin = as_points(attribute<double>(".", "Origin"));
    const auto spacing = attribute<double>(".", "Spacing");
    require_sound(extent.size() == 6 && origin.size() == 1 && spacing.size() == 3 && spacing[0] > 0);
    require_sound(extent[1] > 0 && extent[3] > 0 && extent[5] >= 0);
    return {{std::size_t(extent[1]), std::size_t(extent[3]), std::size_t(extent[5])}, origin[0], spacing[0]};
}

std::pair<std::size_t, std::size_t> FieldFile::particle_rows(std::size_t step) const {
    const auto counts = rows<double>("NumberOfPoints", 0, step + 1);
    return {std::reduce(counts.begin(), counts.end() - 1), counts.back()};
}

std::vector<Vec3> FieldFile::particles(std::size_t step) const {
    const auto [first, count] = particle_rows(step);
    return as_points(rows<double>("Points", first, count));
}

std::vector<float> FieldFile::values(const FieldInfo& field, std::size_t step) const {
    if (step >= times_.size()) throw InputError("there is no step {}.", step);
    const std::string array = array_of(field);
    if (kind_ == Kind::particles) {
        const auto [first, count] = particle_rows(step);
        return rows<float>(array, first, count);
    }
    if (!has("Steps") || field.name == "tag") return rows<float>(array);
    const std::size_t stride = shape(array)[0] / times_.size();
    return rows<float>(array, step * stride, stride);
}

}  // namespace vivace::app::serve
