#include "vivace/models/cardiac/operator/diffusion_matrix.hpp"

#include <limits>
#include <numeric>
#include <utility>

#include "vivace/comm/collectives.hpp"
#include "vivace/device/host_loops.hpp"

namespace vivace::cardiac {

/// Where things lie in one rank's fields.
struct RowLayout {
    std::vector<std::int32_t> order;     ///< the assembled row in each of the field's rows
    std::vector<std::int32_t> position;  ///< in the field, of each unknown that is there
    std::size_t interior = 0;
    std::vector<std::vector<std::int32_t>> ghosts;  ///< by their owner
};

namespace {

std::size_t padded(std::size_t rows) { return (rows + Slice::rows - 1) / Slice::rows * Slice::rows; }

RowLayout lay_out(const SparseMatrix& rows, const Partition& partition, const Communicator& ranks) {
    RowLayout layout{
        std::vector<std::int32_t>(rows.size()), {}, rows.size(), std::vector<std::vector<std::int32_t>>(ranks.size())};
    std::iota(layout.order.begin(), layout.order.end(), 0);
    if (ranks.size() == 1) {
        layout.position = layout.order;
        return layout;
    }
    const auto is_interior = [&](std::int32_t row) {
        bool interior = true;
        for (const SparseMatrix::Entry& entry : rows[row]) {
            const std::int32_t owner = partition.owner[entry.column];
            if (owner == ranks.rank()) continue;
            layout.ghosts[owner].push_back(entry.column);
            interior = false;
        }
        return interior;
    };
    layout.interior =
        std::stable_partition(layout.order.begin(), layout.order.end(), is_interior) - layout.order.begin();
    layout.interior -= layout.interior % Slice::rows;  // no batch may straddle the two parts

    layout.position.resize(partition.owner.size());
    std::int32_t next = 0;
    for (const std::int32_t row : layout.order) layout.position[partition.owned[row]] = next++;
    next = static_cast<std::int32_t>(padded(rows.size()));
    for (std::vector<std::int32_t>& ghosts : layout.ghosts) {
        std::sort(ghosts.begin(), ghosts.end());
        ghosts.erase(std::unique(ghosts.begin(), ghosts.end()), ghosts.end());
        for (const std::int32_t unknown : ghosts) layout.position[unknown] = next++;
    }
    return layout;
}

template <class Link>
std::vector<Link> link_up(const RowLayout& layout, const Partition& partition, const Communicator& ranks) {
    std::vector<std::vector<std::int32_t>> wanted = layout.ghosts;
    for (std::vector<std::int32_t>& ghosts : wanted) {
        for (std::int32_t& unknown : ghosts) unknown = partition.number_of(unknown);
    }
    wanted = all_to_all<std::int32_t>(ranks, {wanted.begin(), wanted.end()});
    std::vector<Link> links;
    for (int rank = 0; rank < ranks.size(); ++rank) {
        Link link{rank, wanted[rank], layout.ghosts[rank]};
        for (std::int32_t& unknown : link.send) unknown = layout.position[partition.unknown_with(unknown)];
        for (std::int32_t& unknown : link.receive) unknown = layout.position[unknown];
        if (!link.send.empty() || !link.receive.empty()) links.push_back(std::move(link));
    }
    return links;
}

/// Those of the first `count` that hold one of the columns.
std::vector<std::int32_t> slices_holding(std::span<const std::int32_t> columns, std::size_t count) {
    std::vector<std::int32_t> slices;
    for (const std::int32_t column : columns) {
        const std::int32_t slice = column / Slice::rows;
        if (std::cmp_less(slice, count) && std::find(slices.rbegin(), slices.rend(), slice) == slices.rend())
            slices.push_back(slice);
    }
    return slices;
}

/// Covers the columns with as few windows as there can be.
void choose_windows(Slice& slice, std::vector<std::int32_t>& columns) {
    for (int window = 0; window < Slice::windows && !columns.empty(); ++window) {
        const std::int32_t start = slice.window[window] = *std::min_element(columns.begin(), columns.end());
        std::erase_if(columns, [&](std::int32_t column) { return column - start < 1 << Slice::offset_bits; });
    }
    slice.compact = columns.empty() ? 1 : 0;
}

std::uint16_t encode(const Slice& slice, std::int32_t column) {
    int window = 0;
    while (column - slice.window[window] >= 1 << Slice::offset_bits) ++window;
    return static_cast<std::uint16_t>(window << Slice::offset_bits | (column - slice.window[window]));
}

}  // namespace

template <class Real>
DiffusionMatrix<Real>::DiffusionMatrix(const SparseMatrix& rows, std::span<const double> scale,
                                       const Partition& partition, const Context& context) {
    const Device device = context.device;
    const RowLayout layout = lay_out(rows, partition, context.ranks);
    links_ = link_up<Link>(layout, partition, context.ranks);
    rows_.interior = layout.interior;
    for (const auto& ghosts : layout.ghosts) rows_.ghosts += ghosts.size();
    rows_.unknowns = tabulate(device, rows.size(), [&](std::size_t row) { return partition.owned[layout.order[row]]; });
    rows_.scales =
        tabulate(device, rows.size(), [&](std::size_t row) { return static_cast<float>(scale[layout.order[row]]); });

    const auto for_entries = [&](std::size_t slice, const auto& visit) {
        for (std::size_t row = slice * Slice::rows; row < std::min(rows.size(), (slice + 1) * Slice::rows); ++row) {
            std::size_t k = 0;
            for (const SparseMatrix::Entry& entry : rows[layout.order[row]]) {
                visit(row % Slice::rows, k++, layout.position[entry.column], entry.value * scale[layout.order[row]]);
            }
        }
    };
    std::vector<Slice> slices(padded(rows.size()) / Slice::rows);
    std::vector<std::vector<std::int32_t>> read(slices.size());
    std::vector<double> largest(slices.size() + 1);
    parallel_for(device, slices.size(), [&](std::size_t s) {
        thread_local std::vector<std::int32_t> columns;
        columns.assign(1, static_cast<std::int32_t>(s * Slice::rows));
        for_entries(s, [&](std::size_t, std::size_t k, std::int32_t column, double weight) {
            columns.push_back(column);
            largest[s] = std::max(largest[s], std::abs(weight));
            slices[s].width = std::max(slices[s].width, static_cast<std::int32_t>(k | 1) + 1);
        });
        read[s] = slices_holding(columns, slices.size());
        choose_windows(slices[s], columns);
    });
    largest_weight_ = std::ranges::max(all_gather(context.ranks, std::ranges::max(largest)));
    std::vector<std::uint32_t> starts{0};
    std::vector<std::int32_t> graph;
    for (const std::vector<std::int32_t>& own : read) {
        graph.insert(graph.end(), own.begin(), own.end());
        starts.push_back(static_cast<std::uint32_t>(graph.size()));
    }
    graph_starts_ = {device, starts};
    graph_ = {device, graph};

    std::uint32_t weight_lines = 0;
    std::uint32_t code_lines = 0;
    for (Slice& slice : slices) {
        slice.first_weight = std::exchange(weight_lines, weight_lines + slice.width);
        slice.first_code = std::exchange(code_lines, code_lines + slice.width * (slice.compact != 0 ? 1 : 2));
    }

    // Padding has weight 0 and code 0, which is a column of the slice's first window.
    Buffer<Real> weights(device.host(), std::size_t{weight_lines} * Slice::rows);
    Buffer<std::uint16_t> codes(device.host(), std::size_t{code_lines} * Slice::rows);
    parallel_for(device, slices.size(), [&](std::size_t s) {
        const Slice& slice = slices[s];
        for_entries(s, [&](std::size_t lane, std::size_t k, std::int32_t column, double weight) {
            weights.view()[(slice.first_weight + k) * Slice::rows + lane] = static_cast<Real>(weight);
            const View<std::uint16_t> code = codes.view() + ((slice.first_code + k) * Slice::rows + lane);
            code[0] = slice.compact != 0 ? encode(slice, column) : static_cast<std::uint16_t>(column);
            if (slice.compact == 0) code[slice.width * Slice::rows] = static_cast<std::uint16_t>(column >> 16);
        });
    });
    slices_ = {device, slices};
    weights_ = std::move(weights).moved_to(device);
    codes_ = std::move(codes).moved_to(device);
}

template <class Real> std::size_t DiffusionMatrix<Real>::bytes() const {
    return slices_.size() * sizeof(Slice) + weights_.size() * sizeof(Real) + codes_.size() * sizeof(std::uint16_t);
}

template class DiffusionMatrix<float>;
template class DiffusionMatrix<double>;

}  // namespace vivace::cardiac
