#pragma once

#include "vivace/io/images/nifti.hpp"

namespace vivace::tumor {

/// Individual cells as a continuum.
struct Cellularity {
    Image mask;               ///< 1 where the cells are at least half as dense as they are around a typical one
    std::vector<float> dead;  ///< the dead share of the cells near each of its voxels
    double volume = 0;        ///< of all cells, in mm^3
};

/// From a table of x, y, z (um) and volume (um^3), unless their headings state other units. A phase of 100 or more
/// is dead, as PhysiCell has it. The voxels are as large as `spacing` or as two cells, whichever is more. Throws
/// InputError.
Cellularity read_cell_table(const std::filesystem::path& file, double spacing);

}  // namespace vivace::tumor
