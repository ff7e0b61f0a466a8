#include "vivace/device/launch.cuh"
#include "vivace/models/cardiac/ionic/built_in_step.hpp"
#include "vivace/models/cardiac/ionic/courtemanche.hpp"
#include "vivace/models/cardiac/ionic/mitchell_schaeffer.hpp"
#include "vivace/models/cardiac/ionic/ord.hpp"
#include "vivace/models/cardiac/ionic/tp06.hpp"

using namespace vivace::cardiac;

VIVACE_CELL_KERNELS(Tp06);
VIVACE_CELL_KERNELS(Tp06::Grl1);
VIVACE_CELL_KERNELS(Ord);
VIVACE_CELL_KERNELS(Courtemanche);
VIVACE_CELL_KERNELS(MitchellSchaeffer);
