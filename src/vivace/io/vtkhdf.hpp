#pragma once

// VTKHDF 2.0, as ParaView 5.12 and VTK 9.3 or later read it.

#include <filesystem>
#include <functional>
#include <variant>

#include "vivace/io/mesh.hpp"
#include "vivace/io/slabs.hpp"

namespace vivace {

/// A block of voxels, x varying fastest. A 2-D image has cells[2] = 0.
struct Image {
    std::array<std::size_t, 3> cells{};
    Vec3 origin{};  ///< the low corner
    double spacing = 1;
};

using Geometry = std::variant<const Mesh*, Image>;

struct FieldInfo {
    enum class On { points, cells };
    std::string name;
    std::string unit;
    On on = On::cells;
    std::size_t components = 1;
};

struct Field : FieldInfo {
    std::vector<float> values;
    Box box = {};  ///< of an image: the voxels that the values are for
};

/// Fields at a series of times, fetched one at a time, and an image's a slab at a time; a mesh's reader is asked for
/// an empty box. A null reader means that the field is missing then. An image's fields are one number for each voxel.
/// A mesh's tags and fibers are added. A series of one time is written without a time axis, as VTK demands.
void write_vtkhdf(const std::filesystem::path& file, const Geometry& geometry, const std::vector<double>& times,
                  const std::vector<FieldInfo>& fields,
                  const std::function<BoxReader(std::size_t time, std::size_t field)>& fetch);

/// Fields without time.
void write_vtkhdf(const std::filesystem::path& file, const Mesh* mesh, const std::vector<Field>& fields);

}  // namespace vivace
