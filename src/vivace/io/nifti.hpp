#pragma once

// NIfTI-1 and NIfTI-2 images in one file, plain or compressed with gzip.

#include <filesystem>
#include <string>
#include <vector>

#include "vivace/core/vec3.hpp"
#include "vivace/io/slabs.hpp"

namespace vivace {

/// Where an image's voxels lie in the world, in mm.
struct Placement {
    Vec3 origin{};                ///< the center of the first voxel
    std::array<Vec3, 3> steps{};  ///< to the next voxel along each axis
    int space = 1;                ///< NIfTI's code for what the coordinates refer to; 1 is the scanner

    Vec3 world(const Vec3& index) const {
        return origin + index[0] * steps[0] + index[1] * steps[1] + index[2] * steps[2];
    }
    Vec3 index(const Vec3& world) const;
    Vec3 spacing() const { return {{norm(steps[0]), norm(steps[1]), norm(steps[2])}}; }
};

struct Scan {
    Int3 cells{};
    Placement placement;
    std::vector<float> values;    ///< scaled, with the first index varying fastest; volume after volume
    bool forms_disagree = false;  ///< the header's two placements; the sform was taken

    Box box() const { return {{}, cells}; }
    std::size_t volumes() const { return values.size() / cells[0] / cells[1] / cells[2]; }
    /// Trilinear in the first volume, at a fractional index; beyond the image, the nearest voxel's value.
    double sample(const Vec3& index) const;
    /// The rounded values other than 0, each with its number of voxels.
    std::vector<std::pair<int, std::size_t>> labels() const;
};

bool is_nifti_name(const std::filesystem::path& file);

/// Throws InputError.
Scan read_nifti(const std::filesystem::path& file);

/// One volume, as compressed NIfTI-1 in single precision.
void write_nifti(const std::filesystem::path& file, const Scan& scan);
/// The same, a slab at a time.
void write_nifti(const std::filesystem::path& file, const Int3& cells, const Placement& placement,
                 const BoxReader& read);

}  // namespace vivace
