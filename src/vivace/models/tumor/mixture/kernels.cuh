#pragma once

// The model's kernels, for a .cu file that says how to launch them on its kind of grid.

#include "vivace/models/tumor/equations/cahn_hilliard.hpp"
#include "vivace/models/tumor/equations/elasticity_kernels.hpp"
#include "vivace/models/tumor/equations/free_space.hpp"
#include "vivace/models/tumor/equations/observables.hpp"
#include "vivace/models/tumor/equations/stroma.hpp"

#define VIVACE_TUMOR_KERNELS(Real, FOR_EACH, REDUCE, BALANCE) \
    FOR_EACH(Assign<Real>);                                   \
    REDUCE(Sharpen<Real>);                                    \
    REDUCE(Deficit<Real>);                                    \
    FOR_EACH(Reactions<Real>);                                \
    FOR_EACH(Irradiate<Real>);                                \
    BALANCE(REDUCE, PressureSource<Real>);                    \
    FOR_EACH(AddWallSource<Real>);                            \
    FOR_EACH(FillWallGhosts<Real>);                           \
    REDUCE(Outflow<Real>);                                    \
    FOR_EACH(OnFaces<StromaVelocity<Real>>);                  \
    REDUCE(MaxOutflowRate<Real>);                             \
    BALANCE(FOR_EACH, StromaSubstep<Real>);                   \
    BALANCE(FOR_EACH, Transport<Real>);                       \
    FOR_EACH(Potential<Real>);                                \
    FOR_EACH(OnFaces<Mobility<Real>>);                        \
    BALANCE(FOR_EACH, FluxLimiterRatios<Real>);               \
    BALANCE(FOR_EACH, LimitedFluxUpdate<Real>);               \
    REDUCE(FreeDilation<Real>);                               \
    FOR_EACH(NetForce<Real>);                                 \
    FOR_EACH(Combine<Real>);                                  \
    REDUCE(InnerProduct<Real>);                               \
    REDUCE(ElasticEnergy<Real>);                              \
    REDUCE(TissueObservables<Real>);                          \
    REDUCE(SoluteObservables<Real>);                          \
    REDUCE(TumorShare<Real>);                                 \
    REDUCE(Enclosed<Real>);                                   \
    FOR_EACH(Slope<Real>)
