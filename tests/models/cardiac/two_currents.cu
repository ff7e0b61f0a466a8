#include "models/cardiac/two_currents.hpp"
#include "vivace/device/launch.cuh"
#include "vivace/models/cardiac/ionic/built_in_step.hpp"

VIVACE_CELL_KERNELS(vivace::cardiac::TwoCurrents);
