#include "vivace/io/hdf5/hdf5.hpp"

#include <hdf5.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <mutex>
#include <numeric>
#include <utility>

#include "vivace/core/error.hpp"
#include "vivace/device/host_loops.hpp"
#include "vivace/io/files.hpp"

namespace vivace::hdf5 {
namespace {

std::recursive_mutex library_mutex;

/// Held around all calls of the library.
struct Lock : std::lock_guard<std::recursive_mutex> {
    Lock() : lock_guard(library_mutex) {}
};

/// Owns an HDF5 object of any kind.
class Handle {
public:
    explicit Handle(hid_t id) : id_(id) {}
    Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
    Handle& operator=(Handle&&) = delete;
    ~Handle() {
        const Lock lock;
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

Handle without_times(hid_t kind) {
    Handle properties(H5Pcreate(kind));
    H5Pset_obj_track_times(properties, false);
    return properties;
}

/// The array's chunks, if they are stored as we store them, with numbers of this type.
std::optional<Chunking> chunking_of(hid_t array, const Shape& shape, NumberType type) {
    const Handle storage(H5Dget_create_plist(array));
    const auto filter = [&](unsigned place) {
        return H5Pget_filter2(storage, place, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
    };
    if (H5Pget_nfilters(storage) != 2 || filter(0) != H5Z_FILTER_SHUFFLE || filter(1) != H5Z_FILTER_DEFLATE ||
        H5Tequal(Handle(H5Dget_type(array)), native(type)) <= 0)
        return {};
    std::vector<hsize_t> chunk(shape.size());
    H5Pget_chunk(storage, static_cast<int>(chunk.size()), chunk.data());
    return Chunking::with_shape(shape, {chunk.begin(), chunk.end()});
}

std::vector<hsize_t> extents_of(const Shape& shape) { return {shape.begin(), shape.end()}; }

/// How many chunks are in memory at once.
std::size_t batch_on(Device device) { return 8 * static_cast<std::size_t>(device.threads()); }

Handle within_the_file() {
    Handle access(H5Pcreate(H5P_LINK_ACCESS));
    const auto refuse = [](const char*, const char*, const char*, const char*, unsigned*, hid_t, void*) { return -1; };
    H5Pset_elink_cb(access, refuse, nullptr);
    return access;
}

}  // namespace

File::File(std::filesystem::path path, Mode mode, Device device)
    : path_(std::move(path)), writing_(mode != Mode::read), device_(device) {
    const Lock lock;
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

File::File(const std::filesystem::path& path, Device device) : File(path, Mode::read, device) {}

File::~File() {
    const Lock lock;
    if (id_ >= 0) H5Fclose(id_);
}

void File::create(const std::filesystem::path& path, const std::function<void(File&)>& fill, Device device,
                  const std::filesystem::path& base) {
    if (std::error_code error;
        !base.empty() && !copy_file(base, path, std::filesystem::copy_options::overwrite_existing, error))
        throw SystemError("cannot write {}: {}.", path.string(), error.message());
    File file(path, base.empty() ? Mode::create : Mode::extend, device);
    fill(file);
    const Lock lock;
    file.checked(H5Fclose(std::exchange(file.id_, -1)), "the end");
}

std::int64_t File::checked(std::int64_t status, const std::string& object) const {
    if (status >= 0) return status;
    if (writing_) throw SystemError("cannot write {} of {}: {}.", object, path_.string(), std::strerror(errno));
    throw InputError("cannot read {} of {}; the file is missing, damaged or of another kind.", object, path_.string());
}

void File::add_group(const std::string& name) {
    const Lock lock;
    if (name.empty() || has(name)) return;
    add_group(std::filesystem::path(name).parent_path());
    H5Gclose(checked(H5Gcreate2(id_, name.c_str(), H5P_DEFAULT, without_times(H5P_GROUP_CREATE), H5P_DEFAULT), name));
}

void File::add_array(const std::string& name, NumberType type, const Shape& shape) {
    constexpr std::size_t least_compressed = 1 << 16;  // bytes; an index of chunks takes a few thousand
    const Lock lock;
    add_group(std::filesystem::path(name).parent_path());
    const Handle storage = without_times(H5P_DATASET_CREATE);
    if (const std::size_t bytes = size_of(shape) * type.bytes; bytes > 0) {
        const Unfinished array{.type = type, .chunking = {shape, type}, .is_compressed = bytes >= least_compressed};
        unfinished_.emplace(name, array);
        if (array.is_compressed) {
            H5Pset_chunk(storage, static_cast<int>(shape.size()), extents_of(array.chunking.shape()).data());
            H5Pset_shuffle(storage);
            H5Pset_deflate(storage, 1);
        }
    }
    H5Dclose(checked(
        H5Dcreate2(id_, name.c_str(), native(type), space_of(extents_of(shape)), H5P_DEFAULT, storage, H5P_DEFAULT),
        name));
}

void File::append(const std::string& name, const void* data, std::size_t count) {
    if (count == 0) return;
    Unfinished& array = unfinished_.at(name);
    std::span rest(static_cast<const std::byte*>(data), count * array.type.bytes);
    const auto take = [&](std::size_t bytes) { return std::exchange(rest, rest.subspan(bytes)).first(bytes); };
    std::vector<std::span<const std::byte>> whole;
    const auto wanted = [&] { return array.chunking.size(array.next_chunk + whole.size()) * array.type.bytes; };
    if (!array.begun.empty()) {
        const auto more = take(std::min(rest.size(), wanted() - array.begun.size()));
        array.begun.insert(array.begun.end(), more.begin(), more.end());
        if (array.begun.size() < wanted()) return;
        whole.emplace_back(array.begun);
    }
    while (rest.size() >= wanted()) whole.push_back(take(wanted()));
    for (std::size_t first = 0; first < whole.size(); first += batch_on(device_))
        write_chunks(name, array, std::span(whole).subspan(first, std::min(batch_on(device_), whole.size() - first)));
    array.begun.assign(rest.begin(), rest.end());
}

void File::write_chunks(const std::string& name, Unfinished& array,
                        std::span<const std::span<const std::byte>> chunks) {
    std::vector<std::string> stored(array.is_compressed ? chunks.size() : 0);
    parallel_tasks(device_, stored.size(),
                   [&](std::size_t i) { stored[i] = compressed(chunks[i], array.type, array.chunking.capacity()); });
    const Lock lock;
    const Handle dataset(checked(H5Dopen2(id_, name.c_str(), H5P_DEFAULT), name));
    if (!array.is_compressed)
        checked(H5Dwrite(dataset, native(array.type), H5S_ALL, H5S_ALL, H5P_DEFAULT, chunks[0].data()), name);
    for (const std::string& chunk : stored) {
        const std::vector<hsize_t> corner = extents_of(array.chunking.corner(array.next_chunk++));
        checked(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, corner.data(), chunk.size(), chunk.data()), name);
    }
}

void File::attach(const std::string& object, const std::string& name, const std::string& text) {
    const Lock lock;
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
    const Lock lock;
    const Handle attribute(H5Acreate_by_name(id_, object.c_str(), name.c_str(), native(type),
                                             space_of({shape.begin(), shape.end()}), H5P_DEFAULT, H5P_DEFAULT,
                                             H5P_DEFAULT));
    checked(H5Awrite(attribute, native(type), data), name);
}

std::int64_t File::open(const std::string& name) const {
    const Lock lock;
    return checked(H5Oopen(id_, name.c_str(), within_the_file()), name);
}

// Where a group on the way is missing, H5Lexists fails rather than say no.
bool File::has(const std::string& name) const {
    const Lock lock;
    return H5Lexists(id_, name.c_str(), within_the_file()) > 0;
}

std::vector<std::string> File::names_in(const std::string& group) const {
    const Lock lock;
    std::vector<std::string> names;
    const auto collect = [](hid_t, const char* name, const H5L_info_t*, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(name);
        return 0;
    };
    checked(H5Literate(Handle(open(group)), H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &names), group);
    return names;
}

Shape File::shape(const std::string& name) const {
    constexpr double highest_compression = 1032;  // of DEFLATE
    const Lock lock;
    if (const auto known = shapes_.find(name); known != shapes_.end()) return known->second;
    const Handle array(open(name));
    const Handle storage(checked(H5Dget_create_plist(array), name));
    require(H5Pget_layout(storage) != H5D_VIRTUAL && H5Pget_external_count(storage) == 0, name);
    const Handle space(H5Dget_space(array));
    std::vector<hsize_t> sizes(checked(H5Sget_simple_extent_ndims(space), name));
    H5Sget_simple_extent_dims(space, sizes.data(), nullptr);
    hsize_t bytes = 0;
    H5Fget_filesize(id_, &bytes);
    const double most = static_cast<double>(bytes) * (H5Pget_nfilters(storage) > 0 ? highest_compression : 1);
    require(!sizes.empty() && std::accumulate(sizes.begin(), sizes.end(), 1.0, std::multiplies<>()) <= most, name);
    return shapes_[name] = {sizes.begin(), sizes.end()};
}

std::size_t File::size(const std::string& name) const { return size_of(shape(name)); }

std::size_t File::numbers_in(const std::string& name, std::size_t first, std::size_t count) const {
    const Shape sizes = shape(name);
    require(first <= sizes[0] && count <= sizes[0] - first, name);
    const std::size_t numbers = count * size_of(std::span(sizes).subspan(1));
    require_room(path_, 4 * static_cast<double>(numbers));
    return numbers;
}

void File::read_part(const std::string& name, NumberType type, void* data, std::size_t first, std::size_t count) const {
    read_block(name, type, data, {first}, {count});
}

void File::read_block(const std::string& name, NumberType type, void* data, const Shape& first,
                      const Shape& count) const {
    const Shape sizes = shape(name);
    require(first.size() <= sizes.size(), name);
    std::size_t start = 0;
    std::size_t numbers = 1;
    bool is_one_run = true;
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        const std::size_t from = axis < first.size() ? first[axis] : 0;
        const std::size_t length = axis < count.size() ? count[axis] : sizes[axis];
        require(from <= sizes[axis] && length <= sizes[axis] - from, name);
        is_one_run = is_one_run && (numbers == 1 || length == sizes[axis]);
        start = start * sizes[axis] + from;
        numbers *= length;
    }
    if (numbers == 0) return;
    std::optional<Chunking> chunking;
    {
        const Lock lock;
        const Handle array(open(name));
        if (is_one_run) chunking = chunking_of(array, sizes, type);
        const Handle space(H5Dget_space(array));
        if (!chunking)
            checked(H5Dread(array, native(type), select_block(space, first, count), space, H5P_DEFAULT, data), name);
    }
    if (chunking) read_chunks(name, *chunking, type, start, {static_cast<std::byte*>(data), numbers * type.bytes});
}

void File::read_chunks(const std::string& name, const Chunking& chunking, NumberType type, std::size_t first,
                       std::span<std::byte> numbers) const {
    const Handle array(open(name));
    const auto stored_chunk = [&](std::size_t chunk) {
        const Lock lock;
        const std::vector<hsize_t> corner = extents_of(chunking.corner(chunk));
        hsize_t size = 0;
        checked(H5Dget_chunk_storage_size(array, corner.data(), &size), name);
        require(size <= 2 * chunking.capacity() * type.bytes + 1024, name);
        std::string bytes(size, '\0');
        std::uint32_t skipped_filters = 0;
#if H5_VERSION_GE(2, 0, 0)
        std::size_t room = bytes.size();
        checked(H5Dread_chunk2(array, H5P_DEFAULT, corner.data(), &skipped_filters, bytes.data(), &room), name);
#else
        checked(H5Dread_chunk(array, H5P_DEFAULT, corner.data(), &skipped_filters, bytes.data()), name);
#endif
        return bytes;
    };
    const std::size_t end = first + numbers.size() / type.bytes;
    const std::size_t first_chunk = chunking.holding(first);
    parallel_tasks(device_, chunking.holding(end - 1) + 1 - first_chunk, [&](std::size_t i) {
        const std::size_t chunk = first_chunk + i;
        const std::size_t from = std::max(first, chunking.first(chunk));
        const std::size_t to = std::min(end, chunking.first(chunk + 1));
        require(expand(stored_chunk(chunk), type, chunking.capacity(), from - chunking.first(chunk),
                       numbers.subspan((from - first) * type.bytes, (to - from) * type.bytes)),
                name);
    });
}

std::vector<std::string> File::columns_of(const std::string& name) const {
    const Lock lock;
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
    const Lock lock;
    std::vector<double> values(numbers_in(name, 0, shape(name)[0]));
    if (values.empty()) return values;
    const Handle record(H5Tcreate(H5T_COMPOUND, sizeof(double)));
    checked(H5Tinsert(record, column.c_str(), 0, H5T_NATIVE_DOUBLE), name);
    checked(H5Dread(Handle(open(name)), record, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), name);
    return values;
}

std::vector<double> File::attached_numbers(const std::string& object, const std::string& name) const {
    const Lock lock;
    const Handle owner(open(object));
    if (H5Aexists(owner, name.c_str()) <= 0) return {};
    const Handle attribute(H5Aopen(owner, name.c_str(), H5P_DEFAULT));
    std::vector<double> numbers(checked(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))), name));
    checked(H5Aread(attribute, H5T_NATIVE_DOUBLE, numbers.data()), name);
    return numbers;
}

std::string File::attached_text(const std::string& object, const std::string& name) const {
    const Lock lock;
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
