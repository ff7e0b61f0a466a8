#pragma once

// VTKHDF 2.0, as ParaView 5.12 and VTK 9.3 or later read it.

#include <filesystem>
#include <functional>
#include <variant>

#include "vivace/device/device.hpp"
#include "vivace/io/mesh.hpp"
#include "vivace/io/slabs.hpp"

namespace vivace {

/// A block of voxels, x varying fastest. A 2-D image has cells[2] = 0.
struct ImageGrid {
    std::array<std::size_t, 3> cells{};
    Vec3 origin{};  ///< the low corner
    double spacing = 1;
};

/// A mesh in a file without fields, so that nobody need keep it in memory.
struct StoredMesh {
    std::filesystem::path file;

    /// Calls `visit(run, nodes)` for the elements in order, a piece at a time.
    void for_elements(const std::function<void(const Box& run, std::span<const std::int32_t> nodes)>& visit) const;
};

using Geometry = std::variant<StoredMesh, ImageGrid>;

struct FieldInfo {
    enum class On { points, cells };
    std::string name;
    std::string unit;
    On on = On::cells;
};

struct Field : FieldInfo {
    std::vector<float> values;
    Box box = {};  ///< that the values are for
};

/// Fields at a series of times, fetched one at a time, a piece at a time. A null reader means that the field is missing
/// then. A series of one time is written without a time axis, as VTK demands.
void write_vtkhdf(const std::filesystem::path& file, const Geometry& geometry, const std::vector<double>& times,
                  const std::vector<FieldInfo>& fields,
                  const std::function<BoxReader(std::size_t time, std::size_t field)>& fetch, Device device);

/// A mesh with its tags and fibers, and whole fields without time.
void write_vtkhdf(const std::filesystem::path& file, const Mesh& mesh, const std::vector<Field>& fields = {},
                  Device device = Device::cpu());

/// Whether a file of fields over time is there, and begins with these times. That of a lone step is not stored.
bool begins_with_steps(const std::filesystem::path& file, std::span<const double> times);

/// A field of such a file at one step; null if the file lacks the field.
BoxReader step_reader(const std::filesystem::path& file, std::size_t step, const FieldInfo& field, Device device);

}  // namespace vivace
