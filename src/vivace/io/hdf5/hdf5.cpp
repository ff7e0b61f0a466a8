#include "vivace/io/hdf5/hdf5.hpp"

#include <hdf5.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <numeric>
#include <utility>

#include "vivace/core/error.hpp"

namespace vivace::hdf5 {
namespace {

/// Owns an HDF5 object of any kind.
class Handle {
public:
    explicit Handle(hid_t id) : id_(id) {}
    Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
    Handle& operator=(Handle&&) = delete;
    ~Handle() {
        if (id_ >= 0) H5Idec_ref(id_);
    }
    operator hid_t() const { return id_; }

private:
    hid_t id_;
};

hid_t native(NumberType type) {
    const auto size = std::countr_zero(type.bytes);
    if (type.kind == NumberType::Kind::real) return type.bytes == 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
    if (type.kind == NumberType::Kind::integer) {
        return std::vector{H5T_NATIVE_INT8, H5T_NATIVE_INT16, H5T_NATIVE_INT32, H5T_NATIVE_INT64}[size];
    }
    return std::vector{H5T_NATIVE_UINT8, H5T_NATIVE_UINT16, H5T_NATIVE_UINT32, H5T_NATIVE_UINT64}[size];
}

Handle space_of(const std::vector<hsize_t>& sizes) {
    return Handle(sizes.empty() ? H5Screate(H5S_SCALAR)
                                : H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
}

/// Selects a block of an array's space, and returns the space of that block in memory.
Handle select_block(hid_t space, const Shape& first, const Shape& count) {
    std::vector<hsize_t> sizes(H5Sget_simple_extent_ndims(space));
    std::vector<hsize_t> start(sizes.size());
    H5Sget_simple_extent_dims(space, sizes.data(), nullptr);
    std::copy_n(first.begin(), std::min(first.size(), start.size()), start.begin());
    std::copy_n(count.begin(), std::min(count.size(), sizes.size()), sizes.begin());
    H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, sizes.data(), nullptr);
    return space_of(sizes);
}

std::recursive_mutex library_mutex;

Handle without_times(hid_t kind) {
    Handle properties(H5Pcreate(kind));
    H5Pset_obj_track_times(properties, false);
    return properties;
}

Handle within_the_file() {
    Handle access(H5Pcreate(H5P_LINK_ACCESS));
    const auto refuse = [](const char*, const char*, const char*, const char*, unsigned*, hid_t, void*) { return -1; };
    H5Pset_elink_cb(access, refuse, nullptr);
    return access;
}

}  // namespace

File::File(std::filesystem::path path, Mode mode)
    : library_(library_mutex), path_(std::move(path)), writing_(mode != Mode::read) {
    H5dont_atexit();  // its clean-up crashes on a file that a full disk kept from closing
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    H5PLset_loading_state(0);
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST,
                         H5F_LIBVER_V110);     // or the layout would follow the library's version
    H5Pset_file_locking(access, false, true);  // the results folder has one lock for everything
    if (writing_)
        H5Pset_sieve_buf_size(access, 0);  // or a small array's failure would surface only as it closes, unseen
    errno = 0;
    id_ = checked(mode == Mode::create ? H5Fcreate(path_.c_str(), H5F_ACC_TRUNC, without_times(H5P_FILE_CREATE), access)
                                       : H5Fopen(path_.c_str(), writing_ ? H5F_ACC_RDWR : H5F_ACC_RDONLY, access),
                  "the header");
}

File::File(const std::filesystem::path& path) : File(path, Mode::read) {}

File::~File() {
    if (id_ >= 0) H5Fclose(id_);
}

void File::create(const std::filesystem::path& path, const std::function<void(File&)>& fill,
                  const std::filesystem::path& base) {
    if (std::error_code error;
        !base.empty() && !copy_file(base, path, std::filesystem::copy_options::overwrite_existing, error))
        throw SystemError("cannot write {}: {}.", path.string(), error.message());
    File file(path, base.empty() ? Mode::create : Mode::extend);
    fill(file);
    file.checked(H5Fclose(std::exchange(file.id_, -1)), "the end");
}

std::int64_t File::checked(std::int64_t status, const std::string& object) const {
    if (status >= 0) return status;
    if (writing_) throw SystemError("cannot write {} of {}: {}.", object, path_.string(), std::strerror(errno));
    throw InputError("cannot read {} of {}; the file is missing, damaged or of another kind.", object, path_.string());
}

void File::add_group(const std::string& name) {
    if (name.empty() || has(name)) return;
    add_group(std::filesystem::path(name).parent_path());
    H5Gclose(checked(H5Gcreate2(id_, name.c_str(), H5P_DEFAULT, without_times(H5P_GROUP_CREATE), H5P_DEFAULT), name));
}

void File::add_array(const std::string& name, NumberType type, const Shape& shape) {
    add_group(std::filesystem::path(name).parent_path());
    H5Dclose(checked(H5Dcreate2(id_, name.c_str(), native(type), space_of({shape.begin(), shape.end()}), H5P_DEFAULT,
                                without_times(H5P_DATASET_CREATE), H5P_DEFAULT),
                     name));
}

void File::write_block(const std::string& name, NumberType type, const void* data, const Shape& first,
                       const Shape& count) {
    if (std::ranges::count(count, 0) > 0) return;
    const Handle array(checked(H5Dopen2(id_, name.c_str(), H5P_DEFAULT), name));
    const Handle space(H5Dget_space(array));
    checked(H5Dwrite(array, native(type), select_block(space, first, count), space, H5P_DEFAULT, data), name);
}

void File::attach(const std::string& object, const std::string& name, const std::string& text) {
    if (text.empty()) return;
    const Handle type(H5Tcopy(H5T_C_S1));
    H5Tset_size(type, text.size());
    H5Tset_strpad(type, H5T_STR_NULLPAD);
    const Handle attribute(H5Acreate_by_name(id_, object.c_str(), name.c_str(), type, space_of({}), H5P_DEFAULT,
                                             H5P_DEFAULT, H5P_DEFAULT));
    checked(H5Awrite(attribute, type, text.data()), name);
}

void File::attach(const std::string& object, const std::string& name, NumberType type, const void* data,
                  const Shape& shape) {
    const Handle attribute(H5Acreate_by_name(id_, object.c_str(), name.c_str(), native(type),
                                             space_of({shape.begin(), shape.end()}), H5P_DEFAULT, H5P_DEFAULT,
                                             H5P_DEFAULT));
    checked(H5Awrite(attribute, native(type), data), name);
}

std::int64_t File::open(const std::string& name) const {
    return checked(H5Oopen(id_, name.c_str(), within_the_file()), name);
}

// Where a group on the way is missing, H5Lexists fails rather than say no.
bool File::has(const std::string& name) const { return H5Lexists(id_, name.c_str(), within_the_file()) > 0; }

std::vector<std::string> File::names_in(const std::string& group) const {
    std::vector<std::string> names;
    const auto collect = [](hid_t, const char* name, const H5L_info_t*, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(name);
        return 0;
    };
    checked(H5Literate(Handle(open(group)), H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &names), group);
    return names;
}

Shape File::shape(const std::string& name) const {
    const Handle array(open(name));
    const Handle storage(checked(H5Dget_create_plist(array), name));
    require(H5Pget_layout(storage) != H5D_VIRTUAL && H5Pget_external_count(storage) == 0, name);
    const Handle space(H5Dget_space(array));
    std::vector<hsize_t> sizes(checked(H5Sget_simple_extent_ndims(space), name));
    H5Sget_simple_extent_dims(space, sizes.data(), nullptr);
    hsize_t bytes = 0;
    H5Fget_filesize(id_, &bytes);
    const double numbers = std::accumulate(sizes.begin(), sizes.end(), 1.0, std::multiplies<>());
    require(!sizes.empty() && numbers <= static_cast<double>(bytes), name);
    return {sizes.begin(), sizes.end()};
}

std::size_t File::size(const std::string& name) const {
    const Shape sizes = shape(name);
    return std::accumulate(sizes.begin(), sizes.end(), std::size_t{1}, std::multiplies<>());
}

std::size_t File::numbers_in(const std::string& name, std::size_t first, std::size_t count) const {
    const Shape sizes = shape(name);
    require(first <= sizes[0] && count <= sizes[0] - first, name);
    return std::accumulate(sizes.begin() + 1, sizes.end(), count, std::multiplies<>());
}

void File::read_part(const std::string& name, NumberType type, void* data, std::size_t first, std::size_t count) const {
    if (numbers_in(name, first, count) == 0) return;
    const Handle array(open(name));
    const Handle space(H5Dget_space(array));
    checked(H5Dread(array, native(type), select_block(space, {first}, {count}), space, H5P_DEFAULT, data), name);
}

void File::read(const std::string& name, NumberType type, void* data) const {
    read_part(name, type, data, 0, shape(name)[0]);
}

std::vector<std::string> File::columns_of(const std::string& name) const {
    const Handle record(checked(H5Dget_type(Handle(open(name))), name));
    std::vector<std::string> columns(checked(H5Tget_nmembers(record), name));
    for (unsigned member = 0; member < columns.size(); ++member) {
        const std::unique_ptr<char, decltype(&H5free_memory)> text(H5Tget_member_name(record, member), H5free_memory);
        require(text != nullptr, name);
        columns[member] = text.get();
    }
    return columns;
}

std::vector<double> File::read_column(const std::string& name, const std::string& column) const {
    std::vector<double> values(size(name));
    if (values.empty()) return values;
    const Handle record(H5Tcreate(H5T_COMPOUND, sizeof(double)));
    checked(H5Tinsert(record, column.c_str(), 0, H5T_NATIVE_DOUBLE), name);
    checked(H5Dread(Handle(open(name)), record, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), name);
    return values;
}

std::vector<double> File::attached_numbers(const std::string& object, const std::string& name) const {
    const Handle owner(open(object));
    if (H5Aexists(owner, name.c_str()) <= 0) return {};
    const Handle attribute(H5Aopen(owner, name.c_str(), H5P_DEFAULT));
    std::vector<double> numbers(checked(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))), name));
    checked(H5Aread(attribute, H5T_NATIVE_DOUBLE, numbers.data()), name);
    return numbers;
}

std::string File::attached_text(const std::string& object, const std::string& name) const {
    const Handle owner(open(object));
    if (H5Aexists(owner, name.c_str()) <= 0) return "";
    const Handle attribute(H5Aopen(owner, name.c_str(), H5P_DEFAULT));
    const Handle type(H5Aget_type(attribute));
    require(H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) == 0 &&
                H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) == 1,
            name);
    std::string text(H5Tget_size(type), '\0');
    checked(H5Aread(attribute, type, text.data()), name);
    return text;
}

}  // namespace vivace::hdf5
