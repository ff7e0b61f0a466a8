#include "vivace/device/launch.cuh"
#include "vivace/models/proliferation/lineages/depth_first.hpp"
#include "vivace/models/proliferation/lineages/fold.hpp"

VIVACE_FOR_EACH(vivace::proliferation::GrowDepthFirst<float>);
VIVACE_FOR_EACH(vivace::proliferation::GrowDepthFirst<double>);
VIVACE_FOR_EACH(vivace::proliferation::FoldCounts);
