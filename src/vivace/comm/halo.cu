#include "vivace/comm/halo.hpp"
#include "vivace/device/launch.cuh"

VIVACE_FOR_EACH(vivace::PackHalo<float>);
VIVACE_FOR_EACH(vivace::PackHalo<double>);
VIVACE_FOR_EACH(vivace::UnpackHalo<float>);
VIVACE_FOR_EACH(vivace::UnpackHalo<double>);
