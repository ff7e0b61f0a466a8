#pragma once

// Points that come and go, as VTKHDF PolyData.

#include "vivace/io/hdf5/vtkhdf.hpp"

namespace vivace {

struct PointCloud {
    std::vector<float> coordinates;  ///< x, y and z of each
    std::vector<std::uint64_t> ids;
    std::vector<Field> fields;  ///< the same at every time
};

using FetchPoints = std::function<PointCloud(std::size_t step, std::size_t first, std::size_t count)>;

/// The clouds are fetched a piece at a time. None may be empty, since VTK misreads the step after such a one.
void write_vtkhdf_points(const std::filesystem::path& file, const std::vector<double>& times,
                         const std::vector<std::int64_t>& counts, const FetchPoints& fetch, Device device);

/// The cloud that such a file has for one time.
class StoredCloud {
public:
    /// Empty if there is no such file, or no such time in it.
    StoredCloud(std::filesystem::path file, double time);

    std::size_t size() const { return size_; }
    /// With the named fields, which are NaN where the file lacks them.
    PointCloud read(std::size_t first, std::size_t count, std::span<const std::string> fields) const;

private:
    std::filesystem::path file_;
    std::size_t first_ = 0, size_ = 0;
};

}  // namespace vivace
