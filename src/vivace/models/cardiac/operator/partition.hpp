#pragma once

#include "vivace/comm/communicator.hpp"
#include "vivace/models/cardiac/mesh/discretization.hpp"

namespace vivace::cardiac {

/// Which rank holds each unknown.
struct Partition {
    std::vector<std::int32_t> owned;  ///< this rank's, ascending
    std::vector<std::int32_t> owner;  ///< of every unknown; empty on one rank
    /// Where a rank has only its part of the tissue: the numbers of those unknowns in the whole, which all ranks share.
    std::span<const std::int32_t> numbers = {};

    std::int32_t number_of(std::int32_t unknown) const { return numbers.empty() ? unknown : numbers[unknown]; }
    /// -1 for one that is not in this part.
    std::int32_t unknown_with(std::int32_t number) const;
};

/// Equal shares with short borders, by METIS; or for a part, the shares that it was cut by. Collective.
Partition partition(const Discretization& tissue, const Communicator& ranks);

/// The rank of each unknown of a whole tissue, given each rank's host.
std::vector<std::int32_t> owners_of_unknowns(const Discretization& tissue, const std::vector<int>& hosts);

/// The rank of each run of `run` consecutive unknowns, given each rank's host. The mesh is cut among the hosts first,
/// since the network is the slowest link, and then among each host's ranks.
std::vector<std::int32_t> owners_of_runs(const Discretization& tissue, std::size_t run, const std::vector<int>& hosts);

}  // namespace vivace::cardiac
