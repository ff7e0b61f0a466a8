#include "vivace/models/cardiac/tasks/varp/isthmus.hpp"

#include <boost/pending/disjoint_sets.hpp>
#include <numbers>

#include "vivace/numerics/sparse/minimum_cut.hpp"

namespace vivace::cardiac {
namespace {

constexpr int unrolled_turns = 3;

/// Between two unknowns, or two clumps of them. Following it gains so many cycles.
struct CircuitLink {
    std::int32_t from, to, turns;
    double area;
    auto ends() const { return std::tuple(from, to, turns); }
};

/// Leaves one link of each kind, with the area of all.
void merge_links(std::vector<CircuitLink>& links) {
    std::ranges::stable_sort(links, {}, &CircuitLink::ends);
    std::size_t kept = 0;
    for (const CircuitLink& link : links) {
        if (kept > 0 && links[kept - 1].ends() == link.ends()) {
            links[kept - 1].area += link.area;
        } else {
            links[kept++] = link;
        }
    }
    links.resize(kept);
}

class CircuitNetwork {
public:
    CircuitNetwork(const Discretization& tissue, std::span<const float> phases, double cycle, double block)
        : tissue_(tissue), phases_(phases), cycle_(cycle), block_(block) {
        form_clumps();
    }

    std::vector<Isthmus> narrowest() const {
        const std::vector<CircuitLink> links = links_between_clumps();
        const double unit = 1e-3 * std::pow(tissue_.mean_edge(), tissue_.mesh().corners - 2);
        std::vector<FlowLink> unrolled;
        for (const CircuitLink& link : links) {
            for_copies(link, [&](std::int32_t from, std::int32_t to) {
                unrolled.push_back({from, to, static_cast<std::int64_t>(std::ceil(link.area / unit))});
            });
        }
        const std::vector<bool> upstream = source_side_of_minimum_cut(sink() + 1, unrolled, source(), sink());

        const auto add_if_cut = [&](std::size_t unknown, std::vector<CircuitLink>& found) {
            for_links(unknown, [&](const CircuitLink& link) {
                bool is_cut = false;
                for_copies(between_clumps(link), [&](auto from, auto to) { is_cut |= upstream[from] != upstream[to]; });
                if (is_cut) found.push_back(link);
            });
        };
        std::vector<CircuitLink> cut = collect<CircuitLink>(tissue_.device(), tissue_.unknowns(), add_if_cut);
        merge_links(cut);
        return in_pieces(std::move(cut));
    }

private:
    Vec3 middle_of(const CircuitLink& link) const {
        return 0.5 * (tissue_.positions()[link.from] + tissue_.positions()[link.to]);
    }

    /// Links that are within two edges of each other belong together.
    std::vector<Isthmus> in_pieces(std::vector<CircuitLink> cut) const {
        std::vector<Isthmus> pieces;
        for (auto next = cut.begin(), found = next; next != cut.end(); ++next) {
            if (next == found) pieces.emplace_back(), ++found;
            Isthmus& piece = pieces.back();
            piece.area += next->area;
            piece.unknowns.insert(piece.unknowns.end(), {next->from, next->to});
            const Vec3& at = piece.points.emplace_back(middle_of(*next));
            found = std::partition(found, cut.end(), [&](const CircuitLink& link) {
                return norm(middle_of(link) - at) < 2 * tissue_.mean_edge();
            });
        }
        return pieces;
    }

    /// Calls `visit(neighbor, area)` for each face of a finite volume. A node has instead a share of each element for
    /// each edge, such that a plane through many elements cuts about its own area.
    template <class Visit> void for_faces(std::size_t unknown, const Visit& visit) const {
        const Mesh& mesh = tissue_.mesh();
        const std::int32_t id = tissue_.ids()[unknown];
        if (tissue_.scheme() == Scheme::fv) {
            const auto corner = [&](int k) { return mesh.points[mesh.element(id)[k % 4]]; };
            for (int k = 0; k < 4; ++k) {
                if (const std::int32_t other = tissue_.across(id)[k]; other >= 0)
                    visit(other, norm(cross(corner(k + 2) - corner(k + 1), corner(k + 3) - corner(k + 1))) / 2);
            }
            return;
        }
        const double share = std::array{1.0, std::numbers::pi / 6, 1.0 / 3}.at(mesh.corners - 2);
        for (const std::int32_t element : tissue_.elements_at(id)) {
            const double measure = share * mesh.measure(element);
            for (const std::int32_t node : mesh.element(element)) {
                if (node != id) visit(node, measure / norm(mesh.points[node] - mesh.points[id]));
            }
        }
    }

    /// Those to later unknowns.
    template <class Visit> void for_links(std::size_t unknown, const Visit& visit) const {
        if (std::isnan(phases_[unknown])) return;
        for_faces(unknown, [&](std::int32_t id, double area) {
            const std::int32_t other = tissue_.unknown_of()[id];
            const double delay = phases_[other] - phases_[unknown];
            const double turns = -std::round(delay / cycle_);
            if (std::cmp_greater(other, unknown) && std::abs(delay + turns * cycle_) < block_)
                visit(CircuitLink{static_cast<std::int32_t>(unknown), other, static_cast<std::int32_t>(turns), area});
        });
    }

    /// On a fine mesh, the linked unknowns of each short run along the space-filling curve act as one node.
    void form_clumps() {
        constexpr std::size_t most_nodes = 200'000;
        const std::size_t unknowns = tissue_.unknowns();
        const std::size_t run = (unknowns + most_nodes - 1) / most_nodes;
        clump_of_.resize(unknowns);
        const auto join_run = [&](std::size_t number) {
            const std::size_t first = number * run;
            const std::size_t size = std::min(run, unknowns - first);
            boost::disjoint_sets_with_storage<> sets(size);
            for (std::size_t k = 0; k + 1 < size; ++k) {
                for_links(first + k, [&](const CircuitLink& link) {
                    if (link.turns == 0 && link.to - first < size) sets.union_set(k, link.to - first);
                });
            }
            for (std::size_t k = 0; k < size; ++k)
                clump_of_[first + k] = static_cast<std::int32_t>(first + sets.find_set(k));
        };
        parallel_for(tissue_.device(), (unknowns + run - 1) / run, join_run, 64);
        std::vector<std::int32_t> numbers(unknowns, -1);
        for (std::int32_t& clump : clump_of_) {
            if (numbers[clump] < 0) numbers[clump] = clumps_++;
            clump = numbers[clump];
        }
    }

    CircuitLink between_clumps(const CircuitLink& link) const {
        return {clump_of_[link.from], clump_of_[link.to], link.turns, link.area};
    }

    std::vector<CircuitLink> links_between_clumps() const {
        const auto add_block = [&](std::size_t block, std::vector<CircuitLink>& found) {
            std::vector<CircuitLink> own;
            for (std::size_t i = block * light_grain; i < std::min((block + 1) * light_grain, clump_of_.size()); ++i) {
                for_links(i, [&](const CircuitLink& link) {
                    if (link.turns != 0 || clump_of_[link.from] != clump_of_[link.to])
                        own.push_back(between_clumps(link));
                });
            }
            merge_links(own);
            found.insert(found.end(), own.begin(), own.end());
        };
        return collect<CircuitLink>(tissue_.device(), (clump_of_.size() + light_grain - 1) / light_grain, add_block);
    }

    std::int32_t source() const { return unrolled_turns * clumps_; }
    std::int32_t sink() const { return source() + 1; }

    /// Calls `visit(from, to)` with the nodes of a link between clumps, in each turn.
    template <class Visit> void for_copies(const CircuitLink& link, const Visit& visit) const {
        const auto node = [&](std::int32_t clump, int turn) {
            return turn < 0 ? source() : turn >= unrolled_turns ? sink() : turn * clumps_ + clump;
        };
        for (int turn = -1; turn <= unrolled_turns; ++turn) {
            const std::int32_t from = node(link.from, turn);
            const std::int32_t to = node(link.to, turn + link.turns);
            if (from != to) visit(from, to);
        }
    }

    const Discretization& tissue_;
    std::span<const float> phases_;
    double cycle_, block_;
    std::vector<std::int32_t> clump_of_;
    std::int32_t clumps_ = 0;
};

}  // namespace

std::vector<Isthmus> find_isthmuses(const Discretization& tissue, std::span<const float> phases, double cycle,
                                    double block) {
    return CircuitNetwork(tissue, phases, cycle, block).narrowest();
}

}  // namespace vivace::cardiac
