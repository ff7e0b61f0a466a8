#include "vivace/models/tumor/mixture/kernels.cuh"
#include "vivace/numerics/blocks/launch.cuh"
#include "vivace/numerics/blocks/rules.hpp"

using namespace vivace;
using namespace vivace::tumor;

#define BALANCE(LAUNCH, Law) \
    LAUNCH(Balance<Law>);    \
    VIVACE_ROUTE(SeamRule<Law>)

VIVACE_TUMOR_KERNELS(float, VIVACE_FOR_EACH_BLOCK, VIVACE_REDUCE_BLOCKS, BALANCE);
VIVACE_TUMOR_KERNELS(double, VIVACE_FOR_EACH_BLOCK, VIVACE_REDUCE_BLOCKS, BALANCE);
VIVACE_FOR_EACH_BLOCK(Steepness<float>);
VIVACE_FOR_EACH_BLOCK(Steepness<double>);
