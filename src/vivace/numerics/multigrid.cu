#include "vivace/device/launch_voxels.cuh"
#include "vivace/numerics/multigrid_kernels.hpp"

#define LAUNCH_EQUATIONS(Real, K)                                      \
    VIVACE_FOR_EACH_VOXEL(vivace::multigrid::Relax<Real, K>);          \
    VIVACE_FOR_EACH_VOXEL(vivace::multigrid::Restrict<Real, K>);       \
    VIVACE_FOR_EACH_VOXEL(vivace::multigrid::Correct<Real, K>);        \
    VIVACE_REDUCE_VOXELS(vivace::multigrid::MeasureResidual<Real, K>); \
    VIVACE_IN_ONE_BLOCK(vivace::multigrid::SmallCycle<Real, K>)

#define LAUNCH(Real)                                              \
    VIVACE_FOR_EACH_VOXEL(vivace::Average<Real>);                 \
    VIVACE_FOR_EACH_VOXEL(vivace::Interpolate<Real>);             \
    VIVACE_FOR_EACH_VOXEL(vivace::multigrid::AverageFaces<Real>); \
    LAUNCH_EQUATIONS(Real, 1);                                    \
    LAUNCH_EQUATIONS(Real, 2)

LAUNCH(float);
LAUNCH(double);
