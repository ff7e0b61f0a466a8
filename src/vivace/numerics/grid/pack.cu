#include "vivace/device/launch.cuh"
#include "vivace/numerics/grid/pack.hpp"

VIVACE_FOR_EACH(vivace::PackVoxels<float, float>);
VIVACE_FOR_EACH(vivace::PackVoxels<double, float>);
VIVACE_FOR_EACH(vivace::PackVoxels<double, double>);
