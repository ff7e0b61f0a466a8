#include "vivace/device/launch.cuh"
#include "vivace/models/cardiac/kernels.hpp"
#include "vivace/models/cardiac/step.hpp"

using namespace vivace::cardiac;

VIVACE_FOR_EACH(Step<float, false>);
VIVACE_FOR_EACH(Step<float, true>);
VIVACE_FOR_EACH(Step<double, false>);
VIVACE_FOR_EACH(Step<double, true>);
VIVACE_FOR_EACH(Diffuse<float>);
VIVACE_FOR_EACH(Diffuse<double>);
VIVACE_FOR_EACH(DiffuseTogether<float>);
VIVACE_FOR_EACH(DiffuseTogether<double>);
VIVACE_FOR_EACH(Sample<float>);
VIVACE_FOR_EACH(Sample<double>);
VIVACE_FOR_EACH(Standardize<float>);
VIVACE_FOR_EACH(Standardize<double>);
VIVACE_REDUCE(FarField<float>);
VIVACE_REDUCE(FarField<double>);
VIVACE_REDUCE(MomentsOf<float>);
VIVACE_REDUCE(MomentsOf<double>);
