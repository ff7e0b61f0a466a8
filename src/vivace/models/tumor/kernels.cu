#include "vivace/device/launch_voxels.cuh"
#include "vivace/models/tumor/adhesion.hpp"
#include "vivace/models/tumor/census.hpp"
#include "vivace/models/tumor/elasticity_kernels.hpp"
#include "vivace/models/tumor/flow.hpp"
#include "vivace/models/tumor/sources.hpp"
#include "vivace/models/tumor/stroma.hpp"

#define FOR_EACH(Kernel)                                 \
    VIVACE_FOR_EACH_VOXEL(vivace::tumor::Kernel<float>); \
    VIVACE_FOR_EACH_VOXEL(vivace::tumor::Kernel<double>)
#define REDUCE(Kernel)                                  \
    VIVACE_REDUCE_VOXELS(vivace::tumor::Kernel<float>); \
    VIVACE_REDUCE_VOXELS(vivace::tumor::Kernel<double>)

FOR_EACH(Reactions);
REDUCE(Sources);
FOR_EACH(Irradiate);
FOR_EACH(PressureSource);
FOR_EACH(Velocity);
FOR_EACH(Transport);
REDUCE(TumorGain);
REDUCE(Outflows);
FOR_EACH(Turnover);
FOR_EACH(Migrate);
FOR_EACH(Potential);
FOR_EACH(Mobility);
FOR_EACH(Allowances);
FOR_EACH(Trade);
FOR_EACH(Stress);
FOR_EACH(NetForce);
FOR_EACH(Combine);
REDUCE(InnerProduct);
REDUCE(ElasticEnergy);
REDUCE(TissueCensus);
REDUCE(SoluteCensus);
