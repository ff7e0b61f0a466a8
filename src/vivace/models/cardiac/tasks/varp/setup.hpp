#pragma once

#include "vivace/models/cardiac/setup/substrate.hpp"
#include "vivace/models/cardiac/tasks/varp/keys.hpp"

namespace vivace::cardiac {

/// A site, found in the tissue.
struct Site {
    std::string name;
    Vec3 center;
    std::vector<std::int32_t> unknowns;
    std::vector<bool> is_far;  ///< of each unknown: whether its activation shows a capture
};

/// A pacing study's keys, found on its mesh.
struct VarpSetup {
    const VarpKeys& keys;
    Substrate substrate;
    std::vector<Site> sites = {};

    const Discretization& tissue() const { return substrate.tissue(); }
    /// With a silent stimulus for each site.
    MonodomainProblem problem(const LocalRows& rows, const Context& context) const;
    /// With scar in place of these elements. A site that they touch moves to the nearest tissue that is left.
    VarpSetup ablated(std::span<const std::int32_t> elements, const Context& context) const;
};

/// Fills in the keys' last defaults, and the plan. The keys must outlive the result.
VarpSetup set_up_study(VarpKeys& keys, const Context& context, Plan& plan, Problems& problems);

}  // namespace vivace::cardiac
