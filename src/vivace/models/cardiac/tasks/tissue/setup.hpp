#pragma once

#include "vivace/models/cardiac/setup/substrate.hpp"
#include "vivace/models/cardiac/tasks/tissue/keys.hpp"

namespace vivace::cardiac {

/// A tissue case's keys, found on its mesh.
struct TissueSetup {
    Substrate substrate;
    std::vector<std::vector<std::int32_t>> stimulated = {};  ///< the unknowns of each stimulus
    std::vector<std::vector<std::int32_t>> probed = {};      ///< and of each probe; -1 in another part
    std::optional<std::filesystem::path> start_from = {};

    /// With its stimuli, for those rows.
    MonodomainProblem problem(const TissueKeys& keys, const LocalRows& rows, const Context& context) const;
};

/// Fills in the keys' last defaults, and the plan. The keys must outlive the result.
TissueSetup set_up_tissue(TissueKeys& keys, const Context& context, Plan& plan, Problems& problems);

}  // namespace vivace::cardiac
