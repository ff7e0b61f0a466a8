#pragma once

#include "vivace/models/proliferation/branching/population_model.hpp"
#include "vivace/models/proliferation/lineages/lineage.hpp"

namespace vivace::proliferation {

/// The GPU's traversal: a thread walks the trees of a chunk of founders depth first, and holds only the sisters
/// that it has passed by. Trees differ in size a thousandfold, so the walk is one flat loop. Each turn is one Philox
/// call and two waiting times, whether it divides a cell or sets up the next founder, and a warp stays together. Were
/// there a loop over rows around it, threads would wait for one another at the end of each.
///
/// Where founders are too few to fill the card, 2^split threads share each tree: the bits of a thread's branch
/// choose its daughter in the first `split` divisions.
template <class Real> struct GrowDepthFirst {
    static constexpr unsigned resident_threads = sizeof(Real) == 4 ? 768 : 512;
    LineageLaunch<Real> launch;
    int split = 0;

    VIVACE_INLINE void operator()(std::size_t thread) const {
        using Cell = typename Lineage<Real>::template Cell<1>;
        struct Sister {
            Real time_left;
            int generation;
        };
        const auto [lineage, counts, first, end] = launch.share(thread >> split);
        const auto branch = static_cast<std::uint32_t>(thread & ((1U << split) - 1));
        std::array<Sister, deepest_generation> passed;
        std::array<std::uint32_t, deepest_generation + 1> tally;
        if (first == end) return;

        std::uint32_t row = launch.rows.row_of(first);
        std::uint32_t row_end = std::min(end, launch.rows.first_founder[row + 1]);
        int last = launch.rows.last_visible(row);
        for (int g = 0; g <= last; ++g) tally[g] = 0;
        std::uint64_t node = 0;
        int generation = -1;
        int waiting = 0;
        Real time_left = 0;
        for (std::uint32_t founder = first; founder < end;) {
            const bool founding = node == 0;
            const auto words = lineage.template draw<1>(founder, static_cast<std::uint32_t>(node),
                                                        static_cast<std::uint32_t>(node >> 32));
            const auto one = lineage.cycle(founding ? words[2] : words[0], launch.tables);
            const auto two =
                WaitingTimeSampler<Real>(founding ? lineage.first : lineage.cycle)(words[1], launch.tables);
            Cell left = lineage.template daughter<1>(time_left, one, words[2]);
            Cell right = lineage.template daughter<1>(time_left, two, words[3]);
            if (founding) right = lineage.template founder<1>(founder, words, two, one, launch.tables);

            // A cell that several threads pass is counted by the one whose later bits are all zero.
            ++generation;
            const bool shared = generation <= split;
            const bool counted = !shared || branch >> generation == 0;
            const bool turns_right = shared && (founding || (branch >> (generation - 1) & 1) != 0);
            const bool has_left = left.lives[0] && !turns_right;
            const bool has_right = right.lives[0] && (!shared || turns_right);
            const int resting = int{has_left && left.time_left[0] < 0} + int{has_right && right.time_left[0] < 0};
            if (counted && resting > 0) tally[generation] += resting;

            const bool left_divides = has_left && left.time_left[0] >= 0 && generation < last;
            const bool right_divides = has_right && right.time_left[0] >= 0 && generation < last;
            if (left_divides && right_divides) passed[waiting++] = {right.time_left[0], generation};
            node = 2 * node + (left_divides ? 0 : 1);
            time_left = left_divides ? left.time_left[0] : right.time_left[0];
            if (left_divides || right_divides) continue;
            if (waiting > 0) {
                const Sister sister = passed[--waiting];
                node = node >> (generation - sister.generation) | 1;
                time_left = sister.time_left;
                generation = sister.generation;
                continue;
            }
            node = 0;
            generation = -1;
            if (++founder < row_end) continue;
            for (int g = 0; g <= last; ++g) {
                if (tally[g] > 0) atomic_add(counts[launch.rows.first_counter[row] + g], tally[g]);
            }
            if (founder == end) continue;
            row_end = std::min(end, launch.rows.first_founder[++row + 1]);
            last = launch.rows.last_visible(row);
            for (int g = 0; g <= last; ++g) tally[g] = 0;
        }
    }
};

}  // namespace vivace::proliferation
