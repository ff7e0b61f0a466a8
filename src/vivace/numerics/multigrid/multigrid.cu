#include "vivace/device/launch_voxels.cuh"
#include "vivace/numerics/multigrid/kernels.hpp"

#define LAUNCH(K)                                                       \
    VIVACE_FOR_EACH_VOXEL(vivace::multigrid::Relax<float, K>);          \
    VIVACE_FOR_EACH_VOXEL(vivace::multigrid::Restrict<float, K>);       \
    VIVACE_FOR_EACH_VOXEL(vivace::multigrid::Correct<float, K>);        \
    VIVACE_FOR_EACH_VOXEL(vivace::multigrid::Clear<float, K>);          \
    VIVACE_FOR_EACH_VOXEL(vivace::multigrid::Widen<K>);                 \
    VIVACE_REDUCE_VOXELS(vivace::multigrid::MeasureResidual<float, K>); \
    VIVACE_REDUCE_VOXELS(vivace::multigrid::Defect<K>);                 \
    VIVACE_IN_ONE_BLOCK(vivace::multigrid::SmallCycle<float, K>)

LAUNCH(1);
LAUNCH(2);
VIVACE_FOR_EACH_VOXEL(vivace::multigrid::AverageFaces<float>);
VIVACE_FOR_EACH_VOXEL(vivace::multigrid::Narrow);
VIVACE_FOR_EACH_VOXEL(vivace::Average<float>);
VIVACE_FOR_EACH_VOXEL(vivace::Average<double>);
VIVACE_FOR_EACH_VOXEL(vivace::Interpolate<float>);
VIVACE_FOR_EACH_VOXEL(vivace::Interpolate<double>);
