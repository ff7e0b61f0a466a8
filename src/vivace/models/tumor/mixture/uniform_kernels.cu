#include "vivace/device/launch_voxels.cuh"
#include "vivace/models/tumor/mixture/kernels.cuh"

using namespace vivace;
using namespace vivace::tumor;

#define BALANCE(LAUNCH, Law) LAUNCH(Balance<Law>)

VIVACE_TUMOR_KERNELS(float, VIVACE_FOR_EACH_VOXEL, VIVACE_REDUCE_VOXELS, BALANCE);
VIVACE_TUMOR_KERNELS(double, VIVACE_FOR_EACH_VOXEL, VIVACE_REDUCE_VOXELS, BALANCE);
