#include "vivace/numerics/sparse/minimum_cut.hpp"

#include <boost/graph/boykov_kolmogorov_max_flow.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <numeric>

namespace vivace {

std::vector<bool> source_side_of_minimum_cut(std::size_t nodes, std::span<const FlowLink> links, std::int32_t source,
                                             std::int32_t sink) {
    using Graph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                                     boost::no_property, std::uint32_t, std::uint32_t>;
    using Arc = Graph::edge_descriptor;

    // A link is two arcs, each the other's reverse, and the graph wants them in the order of their tails.
    std::vector<std::uint32_t> next(nodes + 1);
    for (const FlowLink& link : links) ++next[link.first + 1], ++next[link.second + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    std::vector<std::pair<std::uint32_t, std::uint32_t>> ends(2 * links.size());
    std::vector<std::int64_t> capacities(ends.size());
    std::vector<Arc> reverses(ends.size());
    for (const FlowLink& link : links) {
        const Arc forth(link.first, next[link.first]++);
        const Arc back(link.second, next[link.second]++);
        for (const auto& [own, other] : {std::pair{forth, back}, {back, forth}}) {
            ends[own.idx] = {own.src, other.src};
            capacities[own.idx] = link.capacity;
            reverses[own.idx] = other;
        }
    }
    const Graph graph(boost::edges_are_sorted, ends.begin(), ends.end(), static_cast<std::uint32_t>(nodes));

    std::vector<std::int64_t> residuals(ends.size());
    std::vector<boost::default_color_type> trees(nodes);
    const auto by_arc = [&](auto& values) {
        return boost::make_iterator_property_map(values.begin(), get(boost::edge_index, graph));
    };
    const auto node_index = get(boost::vertex_index, graph);
    boost::boykov_kolmogorov_max_flow(graph, by_arc(capacities), by_arc(residuals), by_arc(reverses),
                                      boost::make_iterator_property_map(trees.begin(), node_index), node_index,
                                      static_cast<std::uint32_t>(source), static_cast<std::uint32_t>(sink));
    std::vector<bool> side(nodes);
    for (std::size_t node = 0; node < nodes; ++node) side[node] = trees[node] == boost::black_color;
    return side;
}

}  // namespace vivace
