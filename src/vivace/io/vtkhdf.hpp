#pragma once

// VTKHDF 2.0, as ParaView 5.12 and VTK 9.3 or later read it.

#include <filesystem>
#include <functional>
#include <variant>

#include "vivace/io/mesh.hpp"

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
};

/// Fields at a series of times, fetched one at a time so that a long series needs the memory of one frame.
/// A mesh's tags and fibers are added. A series of one time is written without a time axis, as VTK demands.
void write_vtkhdf(const std::filesystem::path& file, const Geometry& geometry, const std::vector<double>& times,
                  const std::vector<FieldInfo>& fields,
                  const std::function<std::vector<float>(std::size_t time, std::size_t field)>& fetch);

/// Fields without time.
void write_vtkhdf(const std::filesystem::path& file, const Geometry& geometry, const std::vector<Field>& fields);

}  // namespace vivace
