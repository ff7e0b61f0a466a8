#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "vivace/io/vtkhdf.hpp"

namespace vivace::app::serve {

/// Reads back, a step at a time, a VTKHDF file that Vivace wrote. HDF5 must be used by one thread at a time.
/// Throws InputError for a file that is damaged, or that refers to other files.
class FieldFile {
public:
    enum class Kind { mesh, image, particles };

    explicit FieldFile(const std::filesystem::path& file);

    Kind kind() const { return kind_; }
    const std::vector<double>& times() const { return times_; }
    /// Those with one number at each place.
    const std::vector<FieldInfo>& fields() const { return fields_; }
    const FieldInfo& field(const std::string& name) const;

    Mesh mesh() const;
    Image image() const;
    std::vector<Vec3> particles(std::size_t step) const;
    std::vector<float> values(const FieldInfo& field, std::size_t step) const;

private:
    /// Owns an HDF5 object of any kind.
    class Object {
    public:
        explicit Object(std::int64_t id);
        Object(const Object&) = delete;
        Object& operator=(const Object&) = delete;
        ~Object();
        operator std::int64_t() const { return id_; }

    private:
        std::int64_t id_;
    };

    bool has(const std::string& name) const;
    Object open(const std::string& name) const;
    std::vector<std::size_t> shape(const std::string& array) const;
    /// `count` entries of an array's first axis from `first` on, or all of them.
    template <class T>
    std::vector<T> rows(const std::string& array, std::size_t first = 0, std::size_t count = SIZE_MAX) const;
    template <class T> std::vector<T> attribute(const std::string& object, const char* name) const;
    /// Where a step of the particles starts, and how many it has.
    std::pair<std::size_t, std::size_t> particle_rows(std::size_t step) const;

    Object file_;
    Kind kind_ = Kind::mesh;
    std::vector<double> times_{0};
    std::vector<FieldInfo> fields_;
};

}  // namespace vivace::app::serve
