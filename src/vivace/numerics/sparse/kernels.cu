#include "vivace/device/launch.cuh"
#include "vivace/numerics/sparse/kernels.hpp"

VIVACE_FOR_EACH(vivace::SparseProduct);
VIVACE_FOR_EACH(vivace::JacobiSweep);
VIVACE_FOR_EACH(vivace::CombineVectors);
VIVACE_REDUCE(vivace::DotProduct);
VIVACE_REDUCE(vivace::LargestMagnitude);
