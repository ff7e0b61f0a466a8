#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "vivace/io/hdf5/vtkhdf.hpp"

namespace vivace::app::serve {

/// Reads back, a step at a time, a VTKHDF file that Vivace wrote.
/// Throws InputError for a file that is damaged, or that refers to other files.
class FieldFile {
public:
    enum class Kind { mesh, image, particles };

    explicit FieldFile(std::filesystem::path file);

    Kind kind() const { return kind_; }
    const std::vector<double>& times() const { return times_; }
    /// Those with one number at each place.
    const std::vector<FieldInfo>& fields() const { return fields_; }
    const FieldInfo& field(const std::string& name) const;

    Mesh mesh() const;
    ImageGrid image() const;
    std::vector<Vec3> particles(std::size_t step) const;
    std::vector<float> values(const FieldInfo& field, std::size_t step) const;

private:
    /// One of the particles' arrays at a step.
    template <class T> std::vector<T> of_particles(const std::string& array, std::size_t step) const;

    std::filesystem::path path_;  // opened for each question, since an open file belongs to one thread
    Kind kind_ = Kind::mesh;
    bool has_steps_ = false;
    std::vector<double> times_{0};
    std::vector<FieldInfo> fields_;
};

}  // namespace vivace::app::serve
