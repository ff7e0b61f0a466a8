#pragma once

// A Monte Carlo simulation of the Bellman-Harris process, with the rules of ProCell (Nobile et al. 2019), written once
// for SIMD batches and CUDA threads. Each daughter draws its own cycle time T, in hours, and lives through it with the
// chance (1 - newborn_loss) exp(-death_rate T).
//
// A founder is node 1 of its tree, and node n has the daughters 2n and 2n + 1. The random numbers of a division are
// Philox (Salmon et al. 2011) of (founder, node, replica), and node 0 sets the founder up. So a tree is the same in
// whatever order, and on whatever device, it is grown. A cell is known by the time that is left after its own division,
// which is negative if it does not divide before the end.

#include "vivace/core/random.hpp"
#include "vivace/device/view.hpp"
#include "vivace/numerics/normal.hpp"

namespace vivace::proliferation {

template <int N> using Words = Batch<std::uint32_t, N>;

/// A waiting time as a function of a standard normal number z, which is drawn by inversion.
template <class Real> struct WaitingTimeSampler {
    enum class Kind : std::int32_t { absent, linear, exponential, table };
    static constexpr int table_steps = 512;
    static constexpr double table_reach = 5.3;  ///< |z| stays below this

    Kind kind = Kind::absent;
    Real offset = 0, slope = 0;
    Real cut = 0;            ///< the probability below which z is never drawn
    std::int32_t table = 0;  ///< where its quantiles begin

    VIVACE_INLINE explicit operator bool() const { return kind != Kind::absent; }

    template <int N> VIVACE_INLINE Batch<Real, N> operator()(const Words<N>& word, View<const Real> tables) const {
        using Reals = Batch<Real, N>;
        const Reals p = min(multiply_add(uniform<Real>(word), Real(1) - cut, cut), Real(1 - 0x1p-24));
        const Reals x = multiply_add(normal_quantile(p), slope, offset);
        if (kind == Kind::linear) return max(x, Real(1e-6));
        if (kind == Kind::exponential) return math::exp(x);
        const auto step = convert<std::int32_t>(x);
        const Reals below = gather(tables + table, step);
        return multiply_add(x - convert<Real>(step), gather(tables + table + 1, step) - below, below);
    }
};

/// The rules of one population in one simulation.
template <class Real> struct Lineage {
    using Tables = View<const Real>;

    std::uint64_t seed = 0;
    std::uint32_t replica = 0;
    std::uint32_t first_founder = 0, end_founder = 0;
    Real share_from = 0, share_to = 0;  ///< it takes the founders whose draw lies here
    Real time = 0;
    WaitingTimeSampler<Real> cycle, first, stop;
    bool waits_for_first = true;  ///< the first division comes after T ...
    bool waits_for_part = false;  ///< ... and after U T'
    Real family_survival = 1, newborn_survival = 1, death_rate = 0;

    template <int N> struct Cell {
        Batch<Real, N> time_left;
        typename Batch<Real, N>::Truth lives;  ///< until it divides, or to the end
    };

    template <int N>
    VIVACE_INLINE std::array<Words<N>, 4> draw(const Words<N>& founder, const Words<N>& node_low,
                                               const Words<N>& node_high) const {
        return philox(seed, std::array<Words<N>, 4>{founder, node_low, node_high, replica});
    }

    template <int N> VIVACE_INLINE auto takes(const std::array<Words<N>, 4>& node_zero) const {
        const auto u = uniform<Real>(node_zero[0]);
        return (u >= share_from) & (u < share_to);
    }

    /// `wait` is first(node_zero[1]), and `other_cycle` is cycle(node_zero[2]).
    template <int N>
    VIVACE_INLINE Cell<N> founder(const Words<N>& number, const std::array<Words<N>, 4>& node_zero,
                                  const Batch<Real, N>& wait, const Batch<Real, N>& other_cycle, Tables tables) const {
        using Reals = Batch<Real, N>;
        Reals delay = waits_for_first ? wait : Reals(0);
        if (waits_for_part) delay += uniform<Real>(node_zero[3]) * other_cycle;
        if (!cycle) delay = 2 * time + 1;
        Cell<N> cell{time - delay, takes(node_zero)};
        if (stop || family_survival < 1 || death_rate > 0) {
            const auto fate = draw<N>(number, 0, 0x80000000U);  // no node has this number
            if (stop) cell.time_left = min(stop(fate[0], tables), time) - delay;
            cell.lives = cell.lives & survives(fate[1], min(delay, time), family_survival);
        }
        return cell;
    }

    /// `own_cycle` is cycle(node[i]) for daughter i, and `fate` is node[2 + i].
    template <int N>
    VIVACE_INLINE Cell<N> daughter(const Batch<Real, N>& mothers_time_left, const Batch<Real, N>& own_cycle,
                                   const Words<N>& fate) const {
        return {mothers_time_left - own_cycle, survives(fate, min(own_cycle, mothers_time_left), newborn_survival)};
    }

private:
    template <int N> VIVACE_INLINE auto survives(const Words<N>& word, const Batch<Real, N>& span, Real chance) const {
        return uniform<Real>(word) < (death_rate > 0 ? chance * math::exp(-death_rate * span) : Batch<Real, N>(chance));
    }
};

/// The founders by their row of the initial histogram, and where each row's cells are counted.
struct FounderRows {
    View<const std::uint32_t> first_founder;  ///< of each row, and one more
    View<const std::uint32_t> first_counter;  ///< likewise; a row has a counter for each visible generation
    std::uint32_t count = 0;

    VIVACE_INLINE std::uint32_t counters() const { return first_counter[count]; }
    VIVACE_INLINE int last_visible(std::uint32_t row) const {
        return static_cast<int>(first_counter[row + 1] - first_counter[row]) - 1;
    }
    VIVACE_INLINE std::uint32_t row_of(std::uint32_t founder) const {
        std::uint32_t low = 0;
        for (std::uint32_t high = count; high - low > 1;) {
            const std::uint32_t middle = (low + high) / 2;
            (first_founder[middle] <= founder ? low : high) = middle;
        }
        return low;
    }
};

/// Everything that a launch needs. No cell is stored: each is counted by (lineage, row, generation).
template <class Real> struct LineageLaunch {
    View<const Lineage<Real>> lineages;
    View<const Real> tables;
    FounderRows rows;
    View<std::uint64_t> counts;
    std::uint32_t chunk = 1, chunks = 1;  ///< a lineage's founders are dealt out in so many chunks of this size

    struct Share {
        Lineage<Real> lineage;
        View<std::uint64_t> counts;
        std::uint32_t first, end;
    };
    VIVACE_INLINE Share share(std::size_t index) const {
        const Lineage<Real>& lineage = lineages[index / chunks];
        const std::uint64_t end = lineage.end_founder;
        const std::uint64_t first = std::min<std::uint64_t>(lineage.first_founder + index % chunks * chunk, end);
        return {lineage, counts + index / chunks * rows.counters(), static_cast<std::uint32_t>(first),
                static_cast<std::uint32_t>(std::min<std::uint64_t>(first + chunk, end))};
    }
};

}  // namespace vivace::proliferation
