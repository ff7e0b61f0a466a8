#pragma once

#include "vivace/models/cardiac/mesh/discretization.hpp"
#include "vivace/models/cardiac/operator/diffusion_operator.hpp"

namespace vivace::cardiac {

/// How diffusion is kept stable.
struct DiffusionNumerics {
    std::optional<int> diffusion_substeps;
    std::optional<double> capacity_floor;
    bool growth_check = true;
    int fewest_substeps = 1;  ///< not a key: for a specimen that stands in for part of a stiffer mesh
};

/// Shares the tissue out over the ranks and assembles its diffusion step, with enough sub-steps and no growing mode; or
/// throws InputError. The outcome does not depend on the partition or the device. Collective.
DiffusionOperator make_stable_operator(const Discretization& tissue, const Diffusivities& diffusivities,
                                       const DiffusionNumerics& numerics, double dt, Precision precision,
                                       const Context& context);

/// Says where the safeguards cost time or accuracy.
void warn_of_safeguards(const Safeguards& safeguards, const DiffusionNumerics& numerics, Log& log);

/// The fewest sub-steps that are stable without the capacity floor. Collective.
int stable_substeps(const Discretization& tissue, const Diffusivities& diffusivities, double dt,
                    const Context& context);

}  // namespace vivace::cardiac
