#pragma once

#include "vivace/models/cardiac/mesh/discretization.hpp"
#include "vivace/models/cardiac/operator/diffusion.hpp"

namespace vivace::cardiac {

/// What it took to make explicit diffusion safe on a mesh.
struct Safeguards {
    int substeps = 1;
    double added_capacity = 0;  ///< by the floor, as a share of the tissue's
    int repair_rounds = 0;
    double repaired_share = 0;  ///< of the volume, where the scheme is not exact for linear fields
};

template <class Real> struct SafeDiffusion {
    Diffusion<Real> diffusion;
    Safeguards safeguards;
};

/// Assembles the diffusion step, with enough sub-steps and no growing mode, or throws InputError. The outcome does
/// not depend on the partition or the device. Collective.
template <class Real>
SafeDiffusion<Real> make_safe_diffusion(const Discretization& tissue, const Partition& partition,
                                        const TissueNumerics& numerics, double dt, const Context& context);

/// The fewest sub-steps that are stable without the capacity floor. Collective.
int stable_substeps(const Discretization& tissue, double dt, const Context& context);

}  // namespace vivace::cardiac
