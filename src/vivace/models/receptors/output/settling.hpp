#pragma once

#include "vivace/models/receptors/output/count_history.hpp"

namespace vivace::receptors {

/// Why the means from the time `first` on are not those of a steady state, as a clause; nothing if they seem to be.
///
/// The two halves of that span are compared, paired over the replicas. The bonds have not settled if they differ by
/// more than their 95% margin, and the largest cluster or a motif if it differs by twice that. A drift that is too
/// slow to show so is found by comparing the bonds with mass action.
std::optional<std::string> why_unsettled(const System& system, const CountHistory& record, std::size_t first);

}  // namespace vivace::receptors
