#include "vivace/numerics/blocks/fas_kernels.hpp"
#include "vivace/numerics/blocks/launch.cuh"
#include "vivace/numerics/blocks/regrid.hpp"

#define LAUNCH_OPERATOR(Real, K)                              \
    VIVACE_FOR_EACH_BLOCK(vivace::fas::Smooth<Real, K>);      \
    VIVACE_FOR_EACH_BLOCK(vivace::fas::AddLeftSide<Real, K>); \
    VIVACE_REDUCE_BLOCKS(vivace::fas::Measure<Real, K>)

#define LAUNCH(Real)                                           \
    VIVACE_ROUTE(vivace::CopyRule<Real>);                      \
    VIVACE_ROUTE(vivace::MeanRule<Real>);                      \
    VIVACE_ROUTE(vivace::SlopedGhostRule<Real>);               \
    VIVACE_ROUTE(vivace::TrilinearRule<Real>);                 \
    VIVACE_ROUTE(vivace::NewBlockRule<Real>);                  \
    VIVACE_ROUTE(vivace::fas::CorrectionRule<Real>);           \
    VIVACE_FOR_EACH(vivace::OctantPeak<Real>);                 \
    VIVACE_FOR_EACH_VOXEL(vivace::fas::MoveFirstSource<Real>); \
    LAUNCH_OPERATOR(Real, 1);                                  \
    LAUNCH_OPERATOR(Real, 2)

LAUNCH(float);
LAUNCH(double);
