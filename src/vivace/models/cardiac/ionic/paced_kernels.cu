#include "vivace/device/launch.cuh"
#include "vivace/models/cardiac/ionic/built_in_step.hpp"
#include "vivace/models/cardiac/ionic/courtemanche.hpp"
#include "vivace/models/cardiac/ionic/mitchell_schaeffer.hpp"
#include "vivace/models/cardiac/ionic/ord.hpp"
#include "vivace/models/cardiac/ionic/tp06.hpp"

using namespace vivace::cardiac;

VIVACE_PACED_KERNELS(Tp06);
VIVACE_PACED_KERNELS(Ord);
VIVACE_PACED_KERNELS(Courtemanche);
VIVACE_PACED_KERNELS(MitchellSchaeffer);
