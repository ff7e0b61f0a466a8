#pragma once

// NIfTI-1 and NIfTI-2 images in one file, plain or compressed with gzip.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "vivace/core/log.hpp"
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
    Vec3 center_of(const Int3& voxel) const { return world({{1.0 * voxel[0], 1.0 * voxel[1], 1.0 * voxel[2]}}); }
    Vec3 index(const Vec3& world) const;
    Vec3 spacing() const { return {{norm(steps[0]), norm(steps[1]), norm(steps[2])}}; }
    double voxel_volume() const { return std::abs(dot(steps[0], cross(steps[1], steps[2]))); }
};

/// A placement whose axes need not be at right angles, as under a tilted gantry, in two factors:
/// world(index) = upright.world(shear.world(index)).
struct Unsheared {
    Placement upright;  ///< it keeps the first axis, and the plane of the first two
    Placement shear;    ///< exactly the identity where the angles are right but for rounding
};
Unsheared without_shear(const Placement& placement);

struct Image {
    Int3 cells{};
    Placement placement;
    std::vector<float> values;               ///< scaled, with the first index varying fastest; volume after volume
    bool forms_disagree = false;             ///< the header's two placements; the sform was taken
    std::optional<Vec3> other_spacing = {};  ///< the header's pixdim, where that is not the sform's

    Box box() const { return {{}, cells}; }
    std::size_t volumes() const { return values.size() / cells[0] / cells[1] / cells[2]; }
    /// Trilinear in the first volume, at a fractional index; beyond the image, the nearest voxel's value.
    double sample(const Vec3& index) const;
    /// The rounded values other than 0, each with its number of voxels.
    std::vector<std::pair<int, std::size_t>> labels() const;
};

bool is_nifti_name(const std::filesystem::path& file);

/// Throws InputError.
Image read_nifti(const std::filesystem::path& file);

/// Warns where the header contradicts itself, so that other programs may place the image otherwise.
void warn_of_header(const Image& scan, const std::filesystem::path& file, Log& log);

/// One volume, as compressed NIfTI-1 in single precision.
void write_nifti(const std::filesystem::path& file, const Image& scan);
/// The same, a slab at a time.
void write_nifti(const std::filesystem::path& file, const Int3& cells, const Placement& placement,
                 const BoxReader& read);

}  // namespace vivace
