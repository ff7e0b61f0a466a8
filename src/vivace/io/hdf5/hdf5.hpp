#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <type_traits>
#include <vector>

#include "vivace/device/device.hpp"
#include "vivace/io/hdf5/chunks.hpp"

namespace vivace::hdf5 {

/// An open HDF5 file. Arrays are named by their path in it; groups appear as they are needed.
/// Large arrays are compressed and expanded on the device's host threads. Files hold no time stamps, so equal content
/// gives equal bytes. The library is not safe for threads, so each call takes a lock. A file may be a stranger's:
/// reading never leads to another file or loads a filter's library, and refuses an array that has more numbers than
/// its stored bytes can hold.
class File {
public:
    /// Makes a file, has `fill` write to it, and closes it, which is when a full disk may show.
    /// With a `base`, it begins as a copy of that file.
    static void create(const std::filesystem::path& path, const std::function<void(File&)>& fill,
                       Device device = Device::cpu(), const std::filesystem::path& base = {});
    explicit File(const std::filesystem::path& path, Device device = Device::cpu());  ///< for reading
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File();

    void add_group(const std::string& name);
    void add_array(const std::string& name, NumberType type, const Shape& shape);
    /// The array's next `count` numbers, which are of its type. All of them must come before the file is closed.
    void append(const std::string& name, const void* data, std::size_t count);
    template <class T> void write(const std::string& name, const T* data, const Shape& shape) {
        add_array(name, NumberType::of<T>(), shape);
        append(name, data, size_of(shape));
    }
    template <class T> void write(const std::string& name, const std::vector<T>& values) {
        write(name, values.data(), {values.size()});
    }

    /// An attribute of a group or array. Text has a fixed length and no terminator; an empty shape is a scalar.
    void attach(const std::string& object, const std::string& name, const std::string& text);
    void attach(const std::string& object, const std::string& name, NumberType type, const void* data,
                const Shape& shape);
    template <class T> void attach(const std::string& object, const std::string& name, const std::vector<T>& values) {
        attach(object, name, NumberType::of<T>(), values.data(), {values.size()});
    }

    bool has(const std::string& name) const;
    std::vector<std::string> names_in(const std::string& group) const;
    Shape shape(const std::string& name) const;       ///< of an array, which has one axis at least
    std::size_t size(const std::string& name) const;  ///< how many numbers it holds
    /// Reads `count` entries of the first axis, from `first` on, converting them to `type`.
    void read_part(const std::string& name, NumberType type, void* data, std::size_t first, std::size_t count) const;
    /// The same for as many of its leading axes as are given.
    void read_block(const std::string& name, NumberType type, void* data, const Shape& first, const Shape& count) const;
    template <class T> std::vector<T> read(const std::string& name) const { return rows<T>(name, 0, shape(name)[0]); }
    /// Part of an array that has one axis.
    template <class T> std::vector<T> read(const std::string& name, std::size_t first, std::size_t count) const {
        require(shape(name).size() == 1, name);
        return rows<T>(name, first, count);
    }
    /// Entries of any array's first axis, end to end.
    template <class T> std::vector<T> rows(const std::string& name, std::size_t first, std::size_t count) const {
        std::vector<T> values(numbers_in(name, first, count));
        read_part(name, NumberType::of<T>(), values.data(), first, count);
        return values;
    }

    /// The columns of a table: a list of records, of a compound type.
    std::vector<std::string> columns_of(const std::string& name) const;
    std::vector<double> read_column(const std::string& name, const std::string& column) const;

    /// An attribute; empty if there is none.
    std::vector<double> attached_numbers(const std::string& object, const std::string& name) const;
    std::string attached_text(const std::string& object, const std::string& name) const;

private:
    enum class Mode { read, create, extend };
    /// An array that is being written. A small one is one chunk, and is stored as it is.
    struct Unfinished {
        NumberType type;
        Chunking chunking;
        bool is_compressed;
        std::size_t next_chunk = 0;
        std::vector<std::byte> begun = {};  ///< what there is of that chunk
    };

    File(std::filesystem::path path, Mode mode, Device device);
    void write_chunks(const std::string& name, Unfinished& array, std::span<const std::span<const std::byte>> chunks);
    void read_chunks(const std::string& name, const Chunking& chunking, NumberType type, std::size_t first,
                     std::span<std::byte> numbers) const;
    std::int64_t checked(std::int64_t status, const std::string& object) const;
    void require(bool sound, const std::string& object) const { checked(sound ? 0 : -1, object); }
    std::int64_t open(const std::string& name) const;
    std::size_t numbers_in(const std::string& name, std::size_t first, std::size_t count) const;

    std::filesystem::path path_;
    bool writing_;
    Device device_;
    std::map<std::string, Unfinished> unfinished_;
    mutable std::map<std::string, Shape> shapes_;  // that have been checked
    std::int64_t id_ = -1;
};

}  // namespace vivace::hdf5
