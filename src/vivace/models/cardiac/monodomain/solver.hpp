#pragma once

#include "vivace/models/cardiac/monodomain/monodomain.hpp"
#include "vivace/models/cardiac/operator/stability.hpp"

namespace vivace::cardiac {

/// Shares the tissue out over the ranks, and makes its diffusion safe. `problem` gets the unknowns' places and
/// masses from the tissue, which must outlive the solver. Collective.
std::pair<std::unique_ptr<Monodomain>, Safeguards> make_solver(const Discretization& tissue,
                                                               const TissueNumerics& numerics,
                                                               MonodomainProblem problem, const Context& context);

/// Adds a stimulus, which splits the classes that it reaches.
void add_stimulus(MonodomainProblem& problem, const Pulses& pulses, const std::vector<std::int32_t>& unknowns);

}  // namespace vivace::cardiac
