#pragma once

// What isolated pairs and the many-body group share: work in stages, and the forces in a batch of pairs.

#include "vivace/models/receptors/dynamics/laws.hpp"
#include "vivace/models/receptors/dynamics/motion.hpp"

namespace vivace::receptors {

/// A step is one long chain of dependent operations. A CPU core overlaps the chains of several batches only if they
/// take each short stage in turn. So `plan(stage)` is called for a few batches at a time, and each `stage(work)` in
/// it calls `work(state, batch)` for all of those.
template <class State, int N, class Team, class Plan>
VIVACE_INLINE void in_stages(const Team& team, int batches, const Plan& plan) {
    constexpr int together = N == 1 ? 1 : 8;
    const int chunks = (batches + together - 1) / together;
    // Left to itself, GCC makes a call of each stage, which is slower.
    team.each(
        chunks, [&](int chunk) __attribute__((flatten)) {
            const int first = together == 1 ? chunk : static_cast<int>(std::int64_t{batches} * chunk / chunks);
            const int count =
                together == 1 ? 1 : static_cast<int>(std::int64_t{batches} * (chunk + 1) / chunks) - first;
            std::array<State, together> states;
            plan([&](const auto& work) __attribute__((always_inline, flatten)) {
                for (int i = 0; i < count; ++i) work(states[i], first + i);
            });
        });
}

/// The fine steps of one span of level 0, in which no list changes.
template <class Law> struct FineSpan {
    const Law& law;
    const Motion<typename Law::Real>& motion;
    std::int64_t start;
    int steps;
    std::int64_t& clamps;
};

/// What stays the same about a batch of pairs. Those in spare lanes cannot move.
template <class Law, int N> struct PairConstants {
    using Real = typename Law::Real;
    using Reals = Batch<Real, N>;
    using Orientation = typename Law::template Orientation<N>;

    typename Law::template Constants<N> constants;
    std::array<Reals, 2> mobility, rotational_mobility;
    Reals max_force;  ///< the force that moves the more mobile particle by a tenth of the contact distance

    VIVACE_INLINE void load(const FineSpan<Law>& span, const std::array<Indices<N>, 2>& ends, int lanes) {
        const Motion<Real>& motion = span.motion;
        const std::array<Indices<N>, 2> species{motion.species_of(ends[0]), motion.species_of(ends[1])};
        constants = span.law.constants(species[0], species[1]);
        VIVACE_UNROLL
        for (int end = 0; end < 2; ++end) {
            mobility[end] = select(lane_numbers<N>() < lanes, motion.mobility[species[end]], 0);
            rotational_mobility[end] = select(lane_numbers<N>() < lanes, motion.rotational_mobility[species[end]], 0);
        }
        max_force =
            (motion.max_drift[species[0]] + motion.max_drift[species[1]]) / max(max(mobility[0], mobility[1]), 1e-30);
    }

    /// Those that are too strong for a step are cut, and counted.
    VIVACE_INLINE void find_forces(Forces<Real, N>& forces, const FineSpan<Law>& span, const Polar<Real, N>& apart,
                                   const Orientation& orientation) const {
        span.law.forces(forces, constants, apart, orientation);
        auto& [along, across, torque] = forces;
        const auto too_strong = max(abs(along[0]), abs(Law::is_gradient ? across : along[1])) > max_force;
        if (any(too_strong)) [[unlikely]] {
            atomic_add(span.clamps, count_of<N>(too_strong));
            along[0] = max(min(along[0], max_force), -max_force);
            along[1] = max(min(along[1], max_force), -max_force);
            if constexpr (Law::is_gradient) across = max(min(across, max_force), -max_force);
        }
    }
};

}  // namespace vivace::receptors
