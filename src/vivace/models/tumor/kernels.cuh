#pragma once

// The model's kernels, for a .cu file that says how to launch them on its kind of grid.

#include "vivace/models/tumor/adhesion.hpp"
#include "vivace/models/tumor/census.hpp"
#include "vivace/models/tumor/elasticity_kernels.hpp"
#include "vivace/models/tumor/stroma.hpp"

#define VIVACE_TUMOR_KERNELS(Real, FOR_EACH, REDUCE, BALANCE) \
    FOR_EACH(Assign<Real>);                                   \
    FOR_EACH(Reactions<Real>);                                \
    FOR_EACH(Irradiate<Real>);                                \
    BALANCE(REDUCE, PressureSource<Real>);                    \
    REDUCE(Outflow<Real>);                                    \
    FOR_EACH(OnFaces<Drift<Real>>);                           \
    REDUCE(Departure<Real>);                                  \
    BALANCE(FOR_EACH, Migrate<Real>);                         \
    BALANCE(FOR_EACH, Transport<Real>);                       \
    FOR_EACH(Potential<Real>);                                \
    FOR_EACH(OnFaces<Mobility<Real>>);                        \
    BALANCE(FOR_EACH, Allowances<Real>);                      \
    BALANCE(FOR_EACH, Trade<Real>);                           \
    FOR_EACH(NetForce<Real>);                                 \
    FOR_EACH(Combine<Real>);                                  \
    REDUCE(InnerProduct<Real>);                               \
    REDUCE(ElasticEnergy<Real>);                              \
    REDUCE(TissueCensus<Real>);                               \
    REDUCE(SoluteCensus<Real>);                               \
    FOR_EACH(Slope<Real>)
