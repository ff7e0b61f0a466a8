#include "vivace/device/launch.cuh"
#include "vivace/models/proliferation/depth_first.hpp"

VIVACE_FOR_EACH(vivace::proliferation::GrowDepthFirst<float>);
VIVACE_FOR_EACH(vivace::proliferation::GrowDepthFirst<double>);
