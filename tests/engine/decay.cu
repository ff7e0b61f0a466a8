#include "engine/decay.hpp"
#include "vivace/device/launch.cuh"

VIVACE_FOR_EACH(vivace::test::Decay);
VIVACE_REDUCE(vivace::test::TotalLevel);
