#pragma once

#include "vivace/models/tumor/grid/domain.hpp"
#include "vivace/models/tumor/output/outline.hpp"

namespace vivace {
class ResultsFolder;
}

namespace vivace::tumor {

/// A simulated tumor on a scan's own voxels.
class Segmentation {
public:
    /// The readers give fields of the grid: the tumor's share of the cells, and the viable and dead fractions.
    Segmentation(const Image& scan, const Domain& grid, const BoxReader& share, const BoxReader& viable,
                 const BoxReader& dead);

    /// 1 where the tumor is mostly viable, and 2 where it is mostly dead.
    std::vector<float> labels(const Box& wanted) const;

    /// Writes segmentation.nii.gz, and warns if the scan's box cuts the tumor off.
    void write(ResultsFolder& folder, Log& log) const;

private:
    /// Of the tumor's voxels.
    double share_beyond_scan() const;

    const Image& scan_;
    PlacedField share_, viable_, dead_;
    Outline outline_;
};

/// Writes NAME.nii.gz.
void write_image(ResultsFolder& folder, const std::string& name, const Int3& cells, const Placement& placement,
                 const BoxReader& read);

}  // namespace vivace::tumor
