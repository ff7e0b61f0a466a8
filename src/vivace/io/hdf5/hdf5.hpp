#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <mutex>
#include <string>
#include <type_traits>
#include <vector>

#include "vivace/core/number_type.hpp"

namespace vivace::hdf5 {

using Shape = std::vector<std::size_t>;

/// An open HDF5 file. Arrays are named by their path in it; groups appear as they are needed.
/// Files hold no time stamps, so equal content gives equal bytes. The library is not safe for threads, so while one
/// thread has a file open, others wait to open theirs. A file may be a stranger's: reading never leads to another
/// file or loads a filter's library, and refuses an array with more numbers than the file has bytes.
class File {
public:
    /// Makes a file, has `fill` write to it, and closes it, which is when a full disk may show.
    /// With a `base`, it begins as a copy of that file.
    static void create(const std::filesystem::path& path, const std::function<void(File&)>& fill,
                       const std::filesystem::path& base = {});

    explicit File(const std::filesystem::path& path);  ///< for reading
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File();

    void add_group(const std::string& name);
    void add_array(const std::string& name, NumberType type, const Shape& shape);
    /// Fills `count` entries of the array's first axis, from `first` on.
    void write_part(const std::string& name, NumberType type, const void* data, std::size_t first, std::size_t count) {
        write_block(name, type, data, {first}, {count});
    }
    /// The same for as many of its leading axes as are given.
    void write_block(const std::string& name, NumberType type, const void* data, const Shape& first,
                     const Shape& count);

    template <class T> void write(const std::string& name, const T* data, const Shape& shape) {
        add_array(name, NumberType::of<T>(), shape);
        write_part(name, NumberType::of<T>(), data, 0, shape[0]);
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
    /// The same for a whole array.
    void read(const std::string& name, NumberType type, void* data) const;
    template <class T> std::vector<T> read(const std::string& name) const {
        std::vector<T> values(size(name));
        read(name, NumberType::of<T>(), values.data());
        return values;
    }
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
    File(std::filesystem::path path, Mode mode);
    std::int64_t checked(std::int64_t status, const std::string& object) const;
    void require(bool sound, const std::string& object) const { checked(sound ? 0 : -1, object); }
    std::int64_t open(const std::string& name) const;
    std::size_t numbers_in(const std::string& name, std::size_t first, std::size_t count) const;

    std::unique_lock<std::recursive_mutex> library_;
    std::filesystem::path path_;
    bool writing_;
    std::int64_t id_ = -1;
};

}  // namespace vivace::hdf5
