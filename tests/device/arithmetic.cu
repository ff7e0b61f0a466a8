#include "device/arithmetic.hpp"
#include "vivace/device/launch.cuh"

VIVACE_FOR_EACH(vivace::test::Apply<float>);
VIVACE_FOR_EACH(vivace::test::Apply<double>);
