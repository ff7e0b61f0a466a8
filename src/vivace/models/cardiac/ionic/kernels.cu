#include "vivace/device/launch.cuh"
#include "vivace/models/cardiac/ionic/built_in_step.hpp"
#include "vivace/models/cardiac/ionic/tp06.hpp"

using namespace vivace::cardiac;

VIVACE_CELL_KERNELS(Tp06);
VIVACE_CELL_KERNELS(Tp06::Grl1);
