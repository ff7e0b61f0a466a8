#pragma once

#include "vivace/comm/communicator.hpp"
#include "vivace/models/cardiac/mesh/discretization.hpp"

namespace vivace::cardiac {

/// Which rank holds each unknown.
struct Partition {
    std::vector<std::int32_t> owned;  ///< this rank's, ascending
    std::vector<std::int32_t> owner;  ///< of every unknown; empty on one rank
};

/// Equal shares with short borders, by METIS. Collective.
Partition partition(const Discretization& tissue, const Communicator& ranks);

/// The rank of each run of `run` consecutive unknowns, given each rank's host. The mesh is cut among the hosts first,
/// since the network is the slowest link, and then among each host's ranks.
std::vector<std::int32_t> owners_of_runs(const Discretization& tissue, std::size_t run, const std::vector<int>& hosts);

}  // namespace vivace::cardiac
