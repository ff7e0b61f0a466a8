#pragma once

#include "vivace/models/cardiac/tasks/varp/keys.hpp"
#include "vivace/models/cardiac/tasks/varp/record.hpp"

namespace vivace::cardiac {

/// What is ablated at one isthmus.
struct Lesion {
    std::size_t site = 0;  ///< from which its circuit was induced
    double isthmus = 0;    ///< the area of its cut
    std::array<double, 3> at{};
    std::vector<std::int32_t> elements;
};
void to_json(Json& json, const Lesion& lesion);
void from_json(const Json& json, Lesion& lesion);

/// The pacing of all sites on one state of the tissue, and the lesions that followed. Unknowns have the numbers that
/// they had before the first lesion.
struct RoundFindings {
    std::vector<SiteFindings> sites;
    std::vector<Lesion> lesions;
};

/// One for each isthmus of each site's circuit that those before it leave a way round.
std::vector<Lesion> plan_lesions(const Discretization& tissue, std::span<const SiteFindings> sites,
                                 const AblationKeys& keys);

}  // namespace vivace::cardiac
