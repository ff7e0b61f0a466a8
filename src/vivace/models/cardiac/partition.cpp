#include "vivace/models/cardiac/partition.hpp"

#include <metis.h>

#include <set>

#include "vivace/comm/collectives.hpp"
#include "vivace/core/error.hpp"

namespace vivace::cardiac {
namespace {

/// The rank of each run of `run` consecutive unknowns.
std::vector<idx_t> cut(const Tissue& tissue, std::size_t run, idx_t parts) {
    std::vector<idx_t> starts{0};
    std::vector<idx_t> neighbors;
    std::vector<idx_t> contacts;
    for (std::size_t first = 0; first < tissue.unknowns(); first += run) {
        std::map<idx_t, idx_t> touching;
        for (std::size_t unknown = first; unknown < std::min(first + run, tissue.unknowns()); ++unknown) {
            tissue.for_neighbors(unknown, [&](std::size_t other) {
                if (other / run != first / run) ++touching[static_cast<idx_t>(other / run)];
            });
        }
        for (const auto& [neighbor, count] : touching) {
            neighbors.push_back(neighbor);
            contacts.push_back(count);
        }
        starts.push_back(static_cast<idx_t>(neighbors.size()));
    }
    auto vertices = static_cast<idx_t>(starts.size() - 1);
    idx_t constraints = 1;
    idx_t edges_cut = 0;
    std::vector<idx_t> owners(vertices);
    if (vertices >= 8 * parts && METIS_PartGraphRecursive(&vertices, &constraints, starts.data(), neighbors.data(),
                                                          nullptr, nullptr, contacts.data(), &parts, nullptr, nullptr,
                                                          nullptr, &edges_cut, owners.data()) != METIS_OK) {
        throw SystemError("METIS could not partition the mesh.");
    }
    if (std::ssize(std::set(owners.begin(), owners.end())) < parts) {  // too small for METIS to give every rank some
        for (idx_t vertex = 0; vertex < vertices; ++vertex)
            owners[vertex] = static_cast<idx_t>(std::int64_t{vertex} * parts / vertices);
    }
    return owners;
}

}  // namespace

Partition partition(const Tissue& tissue, const Communicator& ranks) {
    if (std::cmp_less(tissue.unknowns(), ranks.size())) {
        throw InputError("the mesh has {} unknowns, which is fewer than the {} ranks.", tissue.unknowns(),
                         ranks.size());
    }
    Partition result;
    if (ranks.size() > 1) {
        // A run along the space-filling curve is a compact clump, and a graph of clumps is cut in a second.
        const std::size_t run = 1 + tissue.unknowns() / std::max(400'000, 2000 * ranks.size());
        std::vector<idx_t> owners;
        on_root(ranks, [&] { owners = cut(tissue, run, ranks.size()); });
        owners = broadcast(ranks, owners);
        for (std::size_t unknown = 0; unknown < tissue.unknowns(); ++unknown)
            result.owner.push_back(owners[unknown / run]);
    }
    for (std::int32_t unknown = 0; std::cmp_less(unknown, tissue.unknowns()); ++unknown) {
        if (result.owner.empty() || result.owner[unknown] == ranks.rank()) result.owned.push_back(unknown);
    }
    return result;
}

}  // namespace vivace::cardiac
