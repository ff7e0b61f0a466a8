#include "vivace/models/cardiac/operator/partition.hpp"

#include <metis.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <numeric>
#include <set>

#include "vivace/comm/collectives.hpp"
#include "vivace/core/error.hpp"

namespace vivace::cardiac {
namespace {

/// For each run of consecutive unknowns, the runs that it touches and how often.
using Graph = std::vector<std::vector<std::pair<idx_t, idx_t>>>;

Graph graph_of_runs(const Discretization& tissue, std::size_t run) {
    Graph graph;
    for (std::size_t first = 0; first < tissue.unknowns(); first += run) {
        std::map<idx_t, idx_t> touching;
        for (std::size_t unknown = first; unknown < std::min(first + run, tissue.unknowns()); ++unknown) {
            tissue.for_neighbors(unknown, [&](std::size_t other) {
                if (other / run != first / run) ++touching[static_cast<idx_t>(other / run)];
            });
        }
        graph.emplace_back(touching.begin(), touching.end());
    }
    return graph;
}

/// Cuts some of a graph's vertices, given in order, into parts of these relative sizes.
std::vector<std::vector<idx_t>> divide(const Graph& graph, const std::vector<idx_t>& chosen,
                                       std::vector<real_t> sizes) {
    std::vector<idx_t> starts{0};
    std::vector<idx_t> neighbors;
    std::vector<idx_t> contacts;
    for (const idx_t vertex : chosen) {
        for (const auto& [neighbor, count] : graph[vertex]) {
            const auto place = std::ranges::lower_bound(chosen, neighbor);
            if (place == chosen.end() || *place != neighbor) continue;
            neighbors.push_back(static_cast<idx_t>(place - chosen.begin()));
            contacts.push_back(count);
        }
        starts.push_back(static_cast<idx_t>(neighbors.size()));
    }
    const real_t total = std::accumulate(sizes.begin(), sizes.end(), real_t{0});
    for (real_t& size : sizes) size /= total;
    auto vertices = static_cast<idx_t>(chosen.size());
    auto parts = static_cast<idx_t>(sizes.size());
    idx_t constraints = 1;
    idx_t edges_cut = 0;
    std::vector<idx_t> owners(vertices);
    if (parts > 1 && vertices >= 8 * parts) {
        // METIS borrows SIGTERM, and gives the run's handler back as one that lasts for a single signal.
        struct sigaction ours {};
        sigaction(SIGTERM, nullptr, &ours);
        const int status = METIS_PartGraphRecursive(&vertices, &constraints, starts.data(), neighbors.data(), nullptr,
                                                    nullptr, contacts.data(), &parts, sizes.data(), nullptr, nullptr,
                                                    &edges_cut, owners.data());
        sigaction(SIGTERM, &ours, nullptr);
        if (status != METIS_OK) {
            throw SystemError("METIS could not partition the mesh: {}.",
                              status == METIS_ERROR_MEMORY ? "the memory ran out" : "it failed or was interrupted");
        }
    }
    std::vector<std::vector<idx_t>> members(parts);
    for (idx_t vertex = 0; vertex < vertices; ++vertex) members[owners[vertex]].push_back(chosen[vertex]);
    return members;
}

}  // namespace

std::vector<std::int32_t> owners_of_runs(const Discretization& tissue, std::size_t run, const std::vector<int>& hosts) {
    std::map<int, std::vector<std::int32_t>> ranks_on;
    for (int rank = 0; rank < std::ssize(hosts); ++rank) ranks_on[hosts[rank]].push_back(rank);
    std::vector<real_t> sizes;
    sizes.reserve(ranks_on.size());
    for (const auto& [host, ranks] : ranks_on) sizes.push_back(static_cast<real_t>(ranks.size()));

    const Graph graph = graph_of_runs(tissue, run);
    std::vector<idx_t> all(graph.size());
    std::iota(all.begin(), all.end(), 0);
    std::vector<std::int32_t> owners(graph.size());
    auto host = ranks_on.begin();
    for (const std::vector<idx_t>& of_host : divide(graph, all, sizes)) {
        const std::vector<std::int32_t>& ranks = (host++)->second;
        auto rank = ranks.begin();
        for (const std::vector<idx_t>& of_rank : divide(graph, of_host, std::vector<real_t>(ranks.size(), 1))) {
            for (const idx_t vertex : of_rank) owners[vertex] = *rank;
            ++rank;
        }
    }
    if (std::set(owners.begin(), owners.end()).size() < hosts.size()) {  // too small for METIS to give every rank some
        for (std::size_t vertex = 0; vertex < owners.size(); ++vertex)
            owners[vertex] = static_cast<std::int32_t>(vertex * hosts.size() / owners.size());
    }
    return owners;
}

std::int32_t Partition::unknown_with(std::int32_t number) const {
    if (numbers.empty()) return number;
    const auto place = std::ranges::lower_bound(numbers, number);
    return place != numbers.end() && *place == number ? static_cast<std::int32_t>(place - numbers.begin()) : -1;
}

std::vector<std::int32_t> owners_of_unknowns(const Discretization& tissue, const std::vector<int>& hosts) {
    if (tissue.unknowns() < hosts.size())
        throw InputError("the mesh has {} unknowns, which is fewer than the {} ranks.", tissue.unknowns(),
                         hosts.size());
    // A run along the space-filling curve is a compact clump, and a graph of clumps is cut in a second.
    const std::size_t run = 1 + tissue.unknowns() / std::max<std::size_t>(400'000, 2000 * hosts.size());
    const std::vector<std::int32_t> owners = owners_of_runs(tissue, run, hosts);
    return tabulate(tissue.device(), tissue.unknowns(), [&](std::size_t unknown) { return owners[unknown / run]; });
}

Partition partition(const Discretization& tissue, const Communicator& ranks) {
    Partition result;
    if (tissue.place()) {
        result.owner = tissue.place()->owners;
        result.numbers = tissue.place()->numbers;
    } else if (ranks.size() > 1) {
        const std::vector<int> hosts = all_gather(ranks, ranks.host());
        on_root(ranks, [&] { result.owner = owners_of_unknowns(tissue, hosts); });
        result.owner = broadcast(ranks, result.owner);
    }
    result.owned = indices_where(tissue.device(), tissue.unknowns(), [&](std::size_t unknown) {
        return result.owner.empty() || result.owner[unknown] == ranks.rank();
    });
    return result;
}

}  // namespace vivace::cardiac
