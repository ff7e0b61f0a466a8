#include "vivace/device/launch.cuh"
#include "vivace/models/cardiac/monodomain/macro_step.hpp"
#include "vivace/models/cardiac/monodomain/sample_kernel.hpp"
#include "vivace/models/cardiac/monodomain/set_by_class.hpp"
#include "vivace/models/cardiac/monodomain/shared_matrix_pass.hpp"
#include "vivace/models/cardiac/observe/far_field_kernel.hpp"
#include "vivace/models/cardiac/operator/diffuse.hpp"
#include "vivace/models/cardiac/operator/moments.hpp"

using namespace vivace::cardiac;

VIVACE_FOR_EACH(SetByClass<float>);
VIVACE_FOR_EACH(SetByClass<double>);
VIVACE_FOR_EACH(Diffuse<float>);
VIVACE_FOR_EACH(Diffuse<double>);
VIVACE_FOR_EACH(DiffuseWithMomentum<float>);
VIVACE_FOR_EACH(DiffuseWithMomentum<double>);
VIVACE_FOR_EACH(SharedMatrixPass<Diffuse<float>>);
VIVACE_FOR_EACH(SharedMatrixPass<Diffuse<double>>);
VIVACE_FOR_EACH(MacroStep<float>);
VIVACE_FOR_EACH(MacroStep<double>);
VIVACE_FOR_EACH(SharedMatrixPass<MacroStep<float>>);
VIVACE_FOR_EACH(SharedMatrixPass<MacroStep<double>>);
VIVACE_FOR_EACH(SumWeights<float>);
VIVACE_FOR_EACH(SumWeights<double>);
VIVACE_FOR_EACH(FindRelaxation<float>);
VIVACE_FOR_EACH(FindRelaxation<double>);
VIVACE_FOR_EACH(FindInterfaceCorrection<float>);
VIVACE_FOR_EACH(FindInterfaceCorrection<double>);
VIVACE_FOR_EACH(InterpolateVoltage<float>);
VIVACE_FOR_EACH(InterpolateVoltage<double>);
VIVACE_FOR_EACH(ListActiveSlices);
VIVACE_FOR_EACH(MarkActiveSlices);
VIVACE_FOR_EACH(MarkNearSlices);
VIVACE_FOR_EACH(SpreadDisturbance<float>);
VIVACE_FOR_EACH(SpreadDisturbance<double>);
VIVACE_FOR_EACH(Sample<float>);
VIVACE_FOR_EACH(Sample<double>);
VIVACE_FOR_EACH(Standardize<float>);
VIVACE_FOR_EACH(Standardize<double>);
VIVACE_REDUCE(SumFarField<float>);
VIVACE_REDUCE(SumFarField<double>);
VIVACE_REDUCE(MomentsOf<float>);
VIVACE_REDUCE(MomentsOf<double>);
