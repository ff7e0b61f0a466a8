#pragma once

#include "vivace/models/cardiac/setup/shared_input.hpp"
#include "vivace/models/cardiac/setup/substrate_keys.hpp"

namespace vivace::cardiac {

/// Notes a problem for each region that conducts by directions that the mesh does not have.
void check_directions(const Discretization& tissue, const Diffusivities& diffusivities, Problems& problems);

/// Says what is suspect: the unit, the resolution, elements without fibers, pieces that do not touch.
void warn_of_mesh(const SharedInput<Discretization>& tissue, std::span<const Region> regions,
                  const Diffusivities& diffusivities, const Context& context);

}  // namespace vivace::cardiac
