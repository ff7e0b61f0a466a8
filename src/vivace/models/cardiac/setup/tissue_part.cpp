#include "vivace/models/cardiac/setup/tissue_part.hpp"

#include "vivace/comm/collectives.hpp"
#include "vivace/models/cardiac/operator/partition.hpp"
#include "vivace/models/cardiac/setup/picked.hpp"

namespace vivace::cardiac {
namespace {

using Indices = std::vector<std::int32_t>;

/// For each rank, the elements that its rows read. A node's reads the elements around it, and a finite volume's reads
/// its neighbors' neighbors.
std::vector<Indices> elements_for_ranks(const Discretization& whole, const Indices& owners, int ranks) {
    std::vector<Indices> elements(ranks);
    for (std::int32_t e = 0; std::cmp_less(e, whole.mesh().elements()); ++e) {
        if (!whole.conducts(e)) continue;
        const auto give_to_owner = [&](std::int32_t unknown) {
            Indices& own = elements[owners[unknown]];
            if (own.empty() || own.back() != e) own.push_back(e);
        };
        if (whole.scheme() == Scheme::fem) {
            for (const std::int32_t node : whole.mesh().element(e)) give_to_owner(whole.unknown_of()[node]);
            continue;
        }
        give_to_owner(whole.unknown_of()[e]);
        whole.for_neighbors(whole.unknown_of()[e], [&](std::int32_t neighbor) {
            give_to_owner(neighbor);
            whole.for_neighbors(neighbor, give_to_owner);
        });
    }
    return elements;
}

/// The nodes of some elements, in ascending order. `local` gets the place of each among them.
Indices nodes_of(const Mesh& mesh, const Indices& elements, Indices& local) {
    Indices nodes;
    for (const std::int32_t e : elements) {
        for (const std::int32_t node : mesh.element(e)) {
            if (std::cmp_less(local[node], nodes.size()) && nodes[local[node]] == node) continue;
            local[node] = static_cast<std::int32_t>(nodes.size());
            nodes.push_back(node);
        }
    }
    std::sort(nodes.begin(), nodes.end());
    for (std::int32_t k = 0; k < std::ssize(nodes); ++k) local[nodes[k]] = k;
    return nodes;
}

/// Gives each rank `list_for(rank)`, which is called on the root.
template <class List> auto deal(const Communicator& ranks, const List& list_for) {
    using Values = std::invoke_result_t<List, int>;
    std::vector<Values> lists(ranks.size());
    for (int rank = 0; rank < ranks.size() && ranks.is_root(); ++rank) lists[rank] = list_for(rank);
    return std::move(all_to_all<typename Values::value_type>(ranks, {lists.begin(), lists.end()})[0]);
}

struct WholeTissue {
    int corners;
    Bounds frame;
    std::size_t unknowns, places;
    double mass;
};

}  // namespace

TissuePart share_out(const Discretization* whole, std::span<const double> depths, TissueLayout layout,
                     const Context& context, Problems& problems) {
    const Log::Stage stage(context.log, "sharing the mesh out");
    const Communicator& ranks = context.ranks;
    const std::vector<int> hosts = all_gather(ranks, ranks.host());
    Indices owners;
    std::vector<Indices> elements;
    std::vector<Indices> nodes(ranks.size());
    WholeTissue totals{};
    on_root(ranks, [&] {
        owners = owners_of_unknowns(*whole, hosts);
        elements = elements_for_ranks(*whole, owners, ranks.size());
        totals = {whole->mesh().corners, bounds_of(whole->mesh().points), whole->unknowns(), whole->user_places(),
                  whole->total_mass()};
    });
    totals = all_gather(ranks, totals)[0];

    const auto mesh = std::make_shared<Mesh>();
    mesh->corners = totals.corners;
    Indices local(ranks.is_root() ? whole->mesh().points.size() : 0);
    mesh->connectivity = deal(ranks, [&](int rank) {
        nodes[rank] = nodes_of(whole->mesh(), elements[rank], local);
        Indices connectivity;
        connectivity.reserve(elements[rank].size() * totals.corners);
        for (const std::int32_t e : elements[rank]) {
            for (const std::int32_t node : whole->mesh().element(e)) connectivity.push_back(local[node]);
        }
        return connectivity;
    });
    mesh->points = deal(ranks, [&](int rank) { return picked(whole->mesh().points, nodes[rank]); });
    mesh->tags = deal(ranks, [&](int rank) { return picked(whole->mesh().tags, elements[rank]); });
    mesh->fibers = deal(ranks, [&](int rank) { return picked(whole->mesh().fibers, elements[rank]); });
    mesh->sheets = deal(ranks, [&](int rank) { return picked(whole->mesh().sheets, elements[rank]); });
    const std::vector<Indices>& places = layout.scheme == Scheme::fv ? elements : nodes;
    const Indices ids = deal(ranks, [&](int rank) { return places[rank]; });
    const auto numbers_for = [&](int rank) { return picked(whole->unknown_of(), places[rank]); };
    const Indices numbers = deal(ranks, numbers_for);
    const Indices own_owners = deal(ranks, [&](int rank) { return picked(owners, numbers_for(rank)); });

    layout.allows_absent_tags = true;
    layout.finds_faces = layout.scheme == Scheme::fv;
    layout.frame = totals.frame;
    TissuePart part{.tissue = {mesh, layout, context.device, problems},
                    .depths = deal(ranks, [&](int rank) { return picked(depths, nodes[rank]); })};
    const Indices& at = part.tissue.ids();
    part.tissue.set_place({.ids = picked(ids, at),
                           .numbers = picked(numbers, at),
                           .owners = picked(own_owners, at),
                           .unknowns = totals.unknowns,
                           .places = totals.places,
                           .mass = totals.mass});
    return part;
}

}  // namespace vivace::cardiac
